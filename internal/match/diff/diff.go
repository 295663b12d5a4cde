// Package diff is the import path by which callers reach [explain.Lines].
package diff

import "github.com/starcheck/starcheck/internal/match/explain"

// Lines is [explain.Lines].
func Lines(want, got string) explain.Result { return explain.Lines(want, got) }
