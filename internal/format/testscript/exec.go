package testscript

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// An output is the text that the names stdout and stderr refer to.
type output struct {
	stdout, stderr string
	command        *event.Command // that wrote them, if one did
}

func outputOf(done *event.Command) output { return output{done.Stdout, done.Stderr, done} }

// An input is what the stdin and ttyin commands have saved for the next program.
type input struct {
	piped, typed  string
	terminalStdin bool
}

var errTwoInputs = errors.New("stdin and ttyin -stdin both give the next program its input; keep one")

func (s *state) stdin(c call) (err error) {
	if s.input.terminalStdin {
		return errTwoInputs
	}
	s.input.piped, err = s.read(c.args[0])
	return err
}

func (s *state) ttyin(c call) (err error) {
	s.input.terminalStdin = c.args[0] == "-stdin"
	if s.input.terminalStdin != (len(c.args) == 2) {
		return errUsage
	} else if s.input.terminalStdin && s.input.piped != "" {
		return errTwoInputs
	}
	name := c.args[len(c.args)-1]
	if s.input.typed, err = s.read(name); err == nil && s.input.typed == "" {
		return fmt.Errorf("%s is empty, so ttyin has nothing to type", name)
	}
	return err
}

func (s *state) exec(c call) error {
	in := s.input
	s.input, s.output = input{}, output{}
	cmd := world.Command{Args: c.args, Stdin: in.piped, Env: map[string]string{"PWD": s.abs(".")}}
	if name, ok := jobName(c.args[len(c.args)-1]); ok {
		if in.typed != "" {
			return errors.New("ttyin is not for a program in the background")
		}
		cmd.Args = c.args[:len(c.args)-1]
		return s.start(cmd, name, c.negated)
	}
	if cmd.Patient = true; in.typed != "" {
		cmd.Terminal = &world.Terminal{
			Cols: 80, Rows: 24, PipeStdin: !in.terminalStdin, PipeStdout: true, PipeStderr: true,
			Typed: in.typed, Transcript: &s.ttyout,
		}
	}
	done, err := s.w.Run(cmd)
	if err != nil {
		return err
	}
	s.output = outputOf(&done)
	return checkStatus(&done, c.negated)
}

// checkStatus returns the failure of a program that has ended in a way that its line does not allow.
func checkStatus(done *event.Command, negated bool) error {
	f := &event.Failure{Kind: event.KindStatus, Command: done}
	switch how := crashOf(done); {
	case how != "" && negated:
		f.Kind, f.Message = event.KindCrash, "the command crashed with "+how+", which ! does not accept"
	case how != "":
		f.Kind, f.Message = event.KindCrash, "the command crashed with "+how
	case negated == (done.Status != 0):
		return nil
	case negated:
		f.Message = "the command succeeded, but ! wants it to fail"
	case done.Signal != "":
		f.Message = "the command was killed by " + done.Signal + "; if that is meant, put ! before it"
	default:
		f.Message = fmt.Sprintf("the command exited with status %d; if that is meant, put ! before it", done.Status)
	}
	return f
}

// crashOf says how a program that failed has crashed, or returns "".
func crashOf(done *event.Command) string {
	if done.Status == 0 {
		return ""
	}
	if report, found := crash.Find(done.Status, done.Stderr); found {
		return report.String()
	}
	signal, crashed := crash.Signal(done.Status)
	if !crashed {
		return ""
	}
	return cmp.Or(done.Signal, proc.SignalName(signal))
}
