package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// endOfInput is Ctrl-D, which ends a terminal's input at the start of a line.
const endOfInput = "\x04"

// A Terminal is a pseudo-terminal that controls a command, and has all its streams that are not piped.
//
// What is written to it, its echo included, is the command's stdout if that is on it, or else its
// stderr if that is on it, or else the Transcript. With Spec.Merge, stderr goes where stdout does.
type Terminal struct {
	Cols, Rows int
	NoEcho     bool

	PipeStdin, PipeStdout, PipeStderr bool

	// Typed is typed at the start, then the command's Stdin unless that is piped, and then Ctrl-D.
	// Start leaves out the Ctrl-D if there is nothing before it.
	Typed string
	// Transcript, if not nil, is set when the command ends to the output that belongs to neither stream.
	Transcript *string
}

// Stream numbers, for [Spec.TerminalStream].
const (
	stdoutStream = iota
	stderrStream
	ownStream
)

// TerminalStream says where the terminal's output goes: 0 for stdout, 1 for stderr, and 2 for neither.
func (s *Spec) TerminalStream() int {
	switch {
	case !s.Terminal.PipeStdout:
		return stdoutStream
	case !s.Terminal.PipeStderr && !s.Merge:
		return stderrStream
	}
	return ownStream
}

// Merged reports whether the command's stderr arrives as part of its stdout.
func (s *Spec) Merged() bool {
	return s.Merge || s.Terminal != nil && !s.Terminal.PipeStdout && !s.Terminal.PipeStderr
}

// Typed returns what is typed on the command's terminal at its start, before any Ctrl-D.
func (s *Spec) Typed() string {
	if s.Terminal.PipeStdin {
		return s.Terminal.Typed
	}
	return s.Terminal.Typed + s.Stdin
}

func (t Terminal) size() *unix.Winsize {
	return &unix.Winsize{Col: uint16(t.Cols), Row: uint16(t.Rows)}
}

// openTerminal opens the command's terminal, with p.slave as the child's side.
func (p *process) openTerminal(s *Spec) error {
	master, slave, err := pty.Open()
	if err != nil {
		return fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	// One copy stays open to the end, as closing the last would hang up on the command.
	for _, fd := range []*int{&p.terminal, &p.outputs[s.TerminalStream()].fd, &p.keyboard.fd, &p.spareKeyboard} {
		if *fd, err = duplicate(master); err != nil {
			return err
		}
	}
	if p.slave, err = duplicate(slave); err != nil {
		return err
	}
	s.terminalFD, p.transcript = p.slave, s.Terminal.Transcript
	p.keyboard.rest = s.Typed() + typedEnd(s.Typed())
	modes, err := unix.IoctlGetTermios(p.slave, getTermios)
	if err != nil {
		return err
	}
	if modes.Iflag |= unix.IUTF8; s.Terminal.NoEcho {
		modes.Lflag &^= unix.ECHO
	}
	return errors.Join(
		unix.IoctlSetTermios(p.slave, setTermios, modes),
		unix.IoctlSetWinsize(p.slave, unix.TIOCSWINSZ, s.Terminal.size()),
		unix.SetNonblock(p.terminal, true), unix.SetNonblock(p.slave, false),
	)
}

func duplicate(f *os.File) (int, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return noFD, err
	}
	return fd, nil
}

// typedEnd is what ends a terminal's input after the text typed last. The first
// Ctrl-D after a partial line only sends that line.
func typedEnd(last string) string {
	if last == "" || strings.HasSuffix(last, "\n") || strings.HasSuffix(last, "\r") {
		return endOfInput
	}
	return endOfInput + endOfInput
}
