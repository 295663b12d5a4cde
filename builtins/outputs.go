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
	for _, name := range c.Expects() {
		check := lineCheck{
			call: c, param: name, want: expectation(c, name), scope: s.scope(c), must: true,
			options: match.Options{Mode: match.Exact},
		}
		if err := c.Err(); err != nil {
			return r, err
		}
		if _, err := check.lines(r.subject(name)); err != nil {
			return r, err
		}
	}
	return r, nil
}
