package testscript

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// A job is a background program that the script has not waited for.
type job struct {
	name    string // may be empty
	line    int
	negated bool
	program *world.Program
}

// jobName reports whether word is "&" or "&name&", and returns the name.
func jobName(word string) (string, bool) {
	if len(word) < 3 || word[0] != '&' || word[len(word)-1] != '&' {
		return "", word == "&"
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	name := word[1 : len(word)-1]
	return name, strings.Trim(name, letters) == ""
}

func (s *state) start(cmd world.Command, name string, negated bool) error {
	if len(cmd.Args) == 0 {
		return errUsage
	}
	if same, _ := s.jobsNamed([]string{name}); name != "" && same != nil {
		return fmt.Errorf("the job of line %d is named %s too; wait for it first", same[0].line, name)
	}
	cmd.StopSignal = sys.Interrupt
	program, err := s.w.Start(cmd, nil)
	if err != nil {
		return err
	}
	if cmd.Stdin == "" {
		_ = program.CloseInput(s.w.Context()) // it may have ended already
	}
	s.jobs = append(s.jobs, job{name, s.at.Line, negated, program})
	return nil
}

// jobsNamed returns the job with the name in args, or all jobs if args has none.
func (s *state) jobsNamed(args []string) ([]job, error) {
	if len(args) == 0 {
		return slices.Clone(s.jobs), nil
	}
	for _, j := range s.jobs {
		if j.name == args[0] && j.name != "" {
			return []job{j}, nil
		}
	}
	return nil, fmt.Errorf("no background job is named %q; a line that ends in &%[1]s& starts one", args[0])
}

func (s *state) wait(c call) error {
	jobs, err := s.jobsNamed(c.args)
	if err != nil {
		return err
	}
	var stdout, stderr strings.Builder
	var last *event.Command
	for _, j := range jobs {
		if last, err = s.await(j); err != nil {
			if f, ok := errors.AsType[*event.Failure](err); ok {
				f.Notes = append(f.Notes, event.Note{Label: "started", Text: fmt.Sprintf("on line %d", j.line)})
			}
			return err
		}
		stdout.WriteString(last.Stdout)
		stderr.WriteString(last.Stderr)
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return len(c.args) == 0 || j == jobs[0] })
	if s.output = (output{stdout: stdout.String(), stderr: stderr.String()}); len(jobs) == 1 {
		s.output.command = last
	}
	return nil
}

// await returns how a job has ended, with the whole of its output.
func (s *state) await(j job) (*event.Command, error) {
	select {
	case <-j.program.Done():
	case <-s.w.Context().Done():
		return nil, world.Cause(s.w.Context())
	}
	done, err := j.program.Wait()
	for _, stream := range []*string{&done.Stdout, &done.Stderr} {
		if err == nil {
			*stream, err = s.w.AwaitStream(*stream)
		}
	}
	if err != nil {
		return nil, err
	}
	s.w.Ran(&done)
	return &done, checkStatus(&done, j.negated)
}

func (s *state) kill(c call) error {
	name, args := "-KILL", c.args
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, args = args[0], args[1:]
	}
	if name != "-KILL" && name != "-INT" || len(args) > 1 {
		return errUsage
	}
	signal, _ := proc.ParseSignal(name[1:])
	jobs, err := s.jobsNamed(args)
	for _, j := range jobs {
		if err := j.program.Signal(signal); err != nil {
			return failed("cannot signal the job of line %d: %v", j.line, err)
		}
	}
	return err
}
