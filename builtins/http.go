package builtins

import "github.com/starcheck/starcheck/internal/script/eval"

func (s *set) httpServers() []eval.Builtin { return nil }
