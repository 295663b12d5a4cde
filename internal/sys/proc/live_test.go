package proc

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"
)

func started(t *testing.T, s Spec) *Process {
	t.Helper()
	p, err := newGroup(t).Start(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func onTerminal(s Spec) Spec {
	s.Terminal = &Terminal{Cols: 50, Rows: 7, NoEcho: true}
	return s
}

func TestALiveProcessReadsWhatIsSentUntilItsInputIsClosed(t *testing.T) {
	for _, s := range []Spec{shell("cat"), onTerminal(shell("cat"))} {
		p := started(t, s)
		if err := errors.Join(p.Send(t.Context(), "a"), p.Send(t.Context(), "b"), p.CloseInput(t.Context())); err != nil {
			t.Fatal(err)
		}
		r, _ := p.Wait()
		expect(t, r, Result{Stdout: "ab"})
		if err := p.Send(t.Context(), "c"); !errors.Is(err, ErrEnded) || !errors.Is(p.Signal(syscall.SIGTERM), ErrEnded) {
			t.Errorf("after its end: %v", err)
		}
	}
}

func TestSendingToAProcessThatNeverReadsEndsWithTheContext(t *testing.T) {
	p := started(t, shell("exec sleep 600"))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := p.Send(ctx, strings.Repeat("x", 10<<20)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	p.Stop()
	r, _ := p.Wait()
	expect(t, r, Result{Status: 143, Signal: syscall.SIGTERM, Stop: Cancelled})
}

func TestATerminalIsTheCommandsOwnAndEndsItsInput(t *testing.T) {
	s := onTerminal(shell("stty size </dev/tty; test -t 2; cat; echo end >&2"))
	s.Stdin = "typed\n"
	r, err := newGroup(t).Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, r, Result{Stdout: "7 50\r\ntyped\r\nend\r\n"})
}

func TestATerminalWithoutStreamsIsTypedOnAndTranscribed(t *testing.T) {
	for piped, want := range map[bool]string{true: "piped\ntyped\n", false: "typed\n"} {
		var transcript string
		s := shell("cat; echo err >&2; echo prompt >/dev/tty")
		s.Terminal = &Terminal{Cols: 50, Rows: 7, NoEcho: true, PipeStdin: piped, PipeStdout: true, PipeStderr: true,
			Typed: "typed\n", Transcript: &transcript}
		if piped {
			terminal := s.Terminal
			s = shell("cat - /dev/tty; echo err >&2; echo prompt >/dev/tty")
			s.Terminal, s.Stdin = terminal, "piped\n"
		}
		r, err := newGroup(t).Run(t.Context(), s)
		if err != nil || transcript != "prompt\r\n" {
			t.Errorf("the transcript is %q, and the error %v", transcript, err)
		}
		expect(t, r, Result{Stdout: want, Stderr: "err\n"})
	}
}
