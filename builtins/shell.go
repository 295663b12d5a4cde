package builtins

import "github.com/starcheck/starcheck/internal/script/eval"

func (s *set) shells() []eval.Builtin { return nil }
