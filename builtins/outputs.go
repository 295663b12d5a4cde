package builtins

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

const outputOptions = "stdout=None, stderr=None"

// checkedResult returns the result of a command that ended as wanted, after the checks of stdout= and stderr=.
func (s *set) checkedResult(c *eval.Call, done event.Command) (*result, error) {
	r := newResult(c.World(), done)
	if c.Given("stderr") && world.IsMergedAway(r.command.Stderr) {
		return r, c.Invalid("stderr", "cannot be checked: under tty or merge, all output goes to stdout")
	}
	for _, stream := range [][2]string{{"stdout", r.command.Stdout}, {"stderr", r.command.Stderr}} {
		name := stream[0]
		if !c.Given(name) {
			continue
		}
		check := lineCheck{
			call: c, param: name, want: expectation(c, name), scope: s.scope(c), must: true,
			options: match.Options{Mode: match.Exact},
			failed: func(message string) *event.Failure {
				return &event.Failure{Kind: event.KindCheck, Message: message}
			},
		}
		if err := c.Err(); err != nil {
			return r, err
		}
		actual := subject{text: r.world.AwaitedStream(stream[1]), command: &r.command, stream: name}
		if _, err := check.lines(actual); err != nil {
			return r, err
		}
	}
	return r, nil
}
