package match

import (
	"context"
	"errors"
)

// Check compares actual with want.
func (s Scope) Check(context.Context, string, Expectation, Options) (Outcome, error) {
	return Outcome{}, errors.ErrUnsupported
}

// A Pattern is searched for anywhere in a text.
type Pattern struct{}

// Compile parses one pattern.
func (s Scope) Compile(string) (*Pattern, error) { return nil, errors.ErrUnsupported }

// Find returns the first match.
func (p *Pattern) Find(string) (start, end int, captures map[string]string, ok bool) { return }

// ReplaceAll replaces every match.
func (p *Pattern) ReplaceAll(text, _ string) string { return text }

func isName(s string) bool { return s != "" }
