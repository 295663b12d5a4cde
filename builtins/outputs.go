package builtins

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

const outputOptions = "stdout=None, stderr=None"

// checkOutputs makes the checks that the arguments of outputOptions ask of r.
func (s *set) checkOutputs(c *eval.Call, r *result) error {
	if c.Given("stderr") && world.IsMergedAway(r.command.Stderr) {
		return c.Invalid("stderr", "cannot be checked: under tty or merge, all output goes to stdout")
	}
	for _, stream := range [][2]string{{"stdout", r.command.Stdout}, {"stderr", r.command.Stderr}} {
		name := stream[0]
		if !c.Given(name) {
			continue
		}
		check := lineCheck{
			call: c, param: name, want: expectation(c, name), scope: s.scope(c), must: true,
			options: match.Options{Mode: match.Exact},
			failed:  func(message string) *event.Failure { return &event.Failure{Kind: event.KindCheck, Message: message} },
		}
		if err := c.Err(); err != nil {
			return err
		}
		actual := subject{text: r.world.AwaitedStream(stream[1]), command: &r.command, stream: name}
		if _, err := check.lines(actual); err != nil {
			return err
		}
	}
	return nil
}

// checkedResult returns the result of a command that ended as wanted, once its streams are checked.
func (s *set) checkedResult(c *eval.Call, done event.Command) (*result, error) {
	r := newResult(c.World(), done)
	return r, s.checkOutputs(c, r)
}
