package host

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/suite/suitetest"
)

func TestCases(t *testing.T) {
	shout := interp.Builtin{Name: "shout", Params: "text", Pure: true, Fn: func(c *interp.Call) (starlark.Value, error) {
		return starlark.String(strings.ToUpper(c.Text("text"))), nil
	}}
	suitetest.Run(t, suite.Config{Builtins: []interp.Builtin{shout}})
}
