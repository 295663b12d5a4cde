package builtins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/live"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

func (s *set) livePrograms() []eval.Builtin {
	return []eval.Builtin{{
		Name: "start", Params: "cmd, " + runOptions, Fn: s.start,
		Doc: `Starts a program with run()'s options and returns it at once. It has pid, and the methods that follow.

Unless stdin is given, its input stays open for send(). It ends with the case at the
latest. If it ends otherwise than status says while nobody waits, the case fails.`,
	}, {
		Name: "free_port", Unused: "give the port to a program",
		Doc: "Returns a TCP port that nothing uses, and that no other running case has been given.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			port, err := c.World().FreePort()
			return starlark.MakeInt(port), err
		},
	}, waitUntil()}
}

// A program is a command that runs in the background.
type program struct {
	value.Opaque
	*world.Program
	set  *set
	want status

	mu          sync.Mutex // parallel rounds may share it
	collected   string     // the method that has taken its result, or ""
	sentSignals []string
}

func (s *set) start(c *eval.Call) (starlark.Value, error) {
	cmd := withOptions(c, world.Command{Args: words(c, "cmd")})
	p := &program{set: s, want: wantedStatus(c, false)}
	if err := c.Err(); err != nil {
		return nil, err
	}
	s.sources.watch(c, cmd, cmd.Args)
	locate, w := c.Locator(), c.World()
	var err error
	p.Program, err = w.Start(cmd, func(*world.Program) error {
		if p.collect("the case's end") != "" {
			return nil
		}
		done, err := p.Wait()
		if err == nil {
			err = p.checkExit(done, done.Stopped == "")
		}
		if f, ok := errors.AsType[*event.Failure](err); ok {
			f.Message = "in the background, " + f.Message
			locate(f)
		}
		return err
	})
	return p, err
}

func (p *program) Type() string   { return "program" }
func (p *program) String() string { return "<program " + p.Text() + ">" }

// Misuse is the advice for a program given where a text is wanted.
func (p *program) Misuse() string { return "use the result of its .wait() or .stop(), or .wait_for()" }

// collect records that method takes the program's result. It returns the method that took it earlier, or "".
func (p *program) collect(method string) (earlier string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if earlier = p.collected; earlier == "" {
		p.collected = method
	}
	return earlier
}

// backgroundStatus is the statuses allowed if nobody waits: those given to start(), and the signals that
// the script sent.
func (p *program) backgroundStatus() status {
	p.mu.Lock()
	defer p.mu.Unlock()
	want := p.want
	want.accepted = slices.Concat(want.accepted, p.sentSignals)
	return want
}

// checkExit checks how a program that nobody waited for has ended. Unless byStatus is set, only a crash fails.
func (p *program) checkExit(done event.Command, byStatus bool) error {
	want := p.backgroundStatus()
	f := want.crashReport(done)
	if _, crashed := crash.Signal(done.Status); crashed || byStatus {
		f = want.mismatch(done)
	}
	if f == nil {
		return nil
	}
	if !byStatus && done.Stopped != "" {
		f.Message = "while it ran or as it was stopped, " + f.Message
		f.Command.Stopped = ""
	}
	return f
}

func (p *program) AttrNames() []string {
	names := []string{"pid"}
	for _, method := range p.methods() {
		names = append(names, strings.TrimPrefix(method.Name, "p."))
	}
	return names
}

func (p *program) Attr(name string) (starlark.Value, error) {
	if name == "pid" {
		return starlark.MakeInt(p.Pid()), nil
	}
	for _, method := range p.methods() {
		if method.Name == "p."+name {
			return eval.Method(method), nil
		}
	}
	return nil, nil
}

// methods is also called on a nil program, for their docs.
func (p *program) methods() []eval.Builtin {
	return append([]eval.Builtin{{
		Name: "p.wait_for", Params: `pattern, timeout="10s"`,
		Doc: `Waits until the program's output after the previous match holds pattern, and returns its captures.

It looks in either stream and in partial lines, without escape codes. A capture that
could still grow waits for its end. It fails at once if the program ends first.`,
		Fn: func(c *eval.Call) (starlark.Value, error) { return p.await(c, p.Await, "output", "wrote") },
	}, {
		Name: "p.send", Params: "text", Fn: p.send,
		Doc: `Writes to the program's input. On a terminal that is typing: "\r" is Enter and "\x03" is Ctrl-C.

With pipe=["stdin"] it writes to the pipe until that is closed, and types from then on.`,
	}, {
		Name: "p.close_stdin",
		Doc:  "Ends the program's input; on a terminal, by typing Ctrl-D.",
		Fn:   func(c *eval.Call) (starlark.Value, error) { return nil, p.explain(p.CloseInput(c.Context())) },
	}, {
		Name: "p.signal", Params: "name", Fn: p.signal,
		Doc: `Sends a signal such as "SIGHUP" to the program itself, and not to its children.`,
	}, {
		Name: "p.wait", Params: "status=None, timeout=None", Fn: p.wait,
		Doc: "Waits for the program to end, and returns its result. status is as for run(); " +
			"by default it is start()'s, so 0.",
	}, {
		Name: "p.stop", Fn: p.stop,
		Doc: "Ends the program and its children, with TERM and then KILL, and returns its result, " +
			"whatever its status. A crash still fails.",
	}}, p.terminalMethods()...)
}

// withTimeout returns the call's context, limited to its timeout argument if it has one.
func withTimeout(c *eval.Call, doing string) (context.Context, context.CancelFunc) {
	limit := c.Limit("timeout")
	if limit == 0 {
		return context.WithCancel(c.Context())
	}
	return proc.WithLimit(c.Context(), limit, &event.Failure{
		Kind: event.KindTimeout, Message: fmt.Sprintf("timed out after %v %s", limit, doing),
	})
}

// An awaiter is Await or AwaitScreen.
type awaiter func(ctx context.Context, wanted string, find live.Finder) (map[string]string, error)

// await waits for the call's pattern. what is "output" or "screen", and verb is for the message on success.
func (p *program) await(c *eval.Call, wait awaiter, what, verb string) (starlark.Value, error) {
	wanted := c.Text("pattern")
	ctx, cancel := withTimeout(c, "waiting for the program's "+what)
	defer cancel()
	if err := c.Err(); err != nil {
		return nil, err
	}
	pattern, err := withEarlierCaptures(c.World(), p.set.scope(c)).Compile(wanted)
	if err != nil {
		return nil, patternFailure(c, "pattern", err)
	}
	captures, err := wait(ctx, wanted, pattern.Find)
	if err != nil {
		return nil, err
	}
	c.World().Checked("the program " + verb + " " + brief(starlark.String(wanted)))
	return value.Texts("captures", captures), nil
}

func (p *program) send(c *eval.Call) (starlark.Value, error) {
	text := c.Text("text")
	return act(c, func(*world.World) error { return p.explain(p.Send(c.Context(), text)) })
}

func (p *program) signal(c *eval.Call) (starlark.Value, error) {
	name := c.Text("name")
	signal, known := proc.ParseSignal(name)
	if !known {
		return nil, c.Invalid("name", "must be a signal such as SIGTERM, not %q%s", name,
			suggest.Hint(name, proc.SignalNames()))
	}
	p.mu.Lock()
	p.sentSignals = append(p.sentSignals, proc.SignalName(signal))
	p.mu.Unlock()
	return nil, p.explain(p.Signal(signal))
}

// explain turns proc.ErrEnded into a failure that shows how the program ended. Other errors stay as they are.
func (p *program) explain(err error) error {
	if !errors.Is(err, proc.ErrEnded) {
		return err
	}
	<-p.Done()
	f := &event.Failure{Kind: event.KindError, Message: "the program has already ended"}
	p.Explain(f)
	return f
}

func (p *program) wait(c *eval.Call) (starlark.Value, error) {
	want := p.want
	if c.Given("status") {
		want.accepted = acceptedStatuses(c)
	}
	ctx, cancel := withTimeout(c, "waiting for the program to end")
	defer cancel()
	if err := c.Err(); err != nil {
		return nil, err
	}
	if earlier := p.collect("wait()"); earlier != "" {
		return nil, fmt.Errorf("the program has already been waited for, by %s; keep that result", earlier)
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
		err := world.Cause(ctx)
		if f, ok := errors.AsType[*event.Failure](err); ok {
			p.Explain(f)
		}
		return nil, err
	}
	done, err := p.Wait()
	if err != nil {
		return nil, err
	}
	c.World().Ran(&done)
	return want.judge(c.World(), done)
}

// stop accepts any status that stopping causes, except a crash. It still fails if a signal had killed the
// program before. In deferred work it also fails for an earlier bad status, since no script will check the
// result.
func (p *program) stop(c *eval.Call) (starlark.Value, error) {
	first := p.collect("stop()") == ""
	p.Stop()
	done, err := p.Wait()
	if !first {
		return newResult(c.World(), done), nil
	}
	c.World().Ran(&done)
	if err == nil {
		err = p.checkExit(done, done.Stopped == "" && (done.Signal != "" || c.World().Ending()))
	}
	return newResult(c.World(), done), err
}
