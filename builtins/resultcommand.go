package builtins

import "github.com/starcheck/starcheck/event"

// Command lets a format read a result that one of the project's functions has returned.
func (r *result) Command() event.Command { return r.command }
