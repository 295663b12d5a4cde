package suite

import (
	"runtime"
	"testing"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/interp"
)

func TestABuiltinMayEndLockedToItsThread(t *testing.T) {
	pin := interp.Builtin{Name: "pin", Params: "crash", Doc: "Locks.", Fn: func(c *interp.Call) (starlark.Value, error) {
		if runtime.LockOSThread(); c.Bool("crash") {
			panic("locked")
		}
		c.World().Checked("locked")
		return nil, nil
	}}
	result, _, err := runChecked(t.Context(), t, Config{Builtins: []interp.Builtin{pin}},
		map[string]string{"a.star": "pin(False)", "b.star": "pin(True)"})
	if err != nil || result.Counts != (event.Counts{Pass: 1, Fail: 1}) {
		t.Errorf("got %+v, %v", result.Counts, err)
	}
}
