package builtins

import (
	"fmt"
	"regexp"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/value"
)

// A reMatch is one match of a regular expression.
type reMatch struct {
	value.Opaque
	re   *regexp.Regexp
	text string
	at   []int // as from FindStringSubmatchIndex
}

func newMatch(re *regexp.Regexp, text string, at []int) starlark.Value {
	if at == nil {
		return starlark.None
	}
	return &reMatch{re: re, text: text, at: at}
}

func (m *reMatch) Type() string   { return "match" }
func (m *reMatch) String() string { return fmt.Sprintf("<match %v>", m.group(0)) }

func (m *reMatch) group(i int) starlark.Value {
	if m.at[2*i] < 0 {
		return starlark.None
	}
	return starlark.String(m.text[m.at[2*i]:m.at[2*i+1]])
}

func (m *reMatch) groups() (all starlark.Tuple) {
	for i := range m.re.NumSubexp() {
		all = append(all, m.group(i+1))
	}
	return all
}

func (m *reMatch) index(key starlark.Value) (int, error) {
	i, err := starlark.AsInt32(key)
	if name, ok := key.(starlark.String); ok {
		i, err = m.re.SubexpIndex(string(name)), nil
	}
	if err != nil || i < 0 || i > m.re.NumSubexp() {
		return 0, fmt.Errorf("the pattern has no group %v", key)
	}
	return i, nil
}

// Get gives match[n] and match["name"].
func (m *reMatch) Get(key starlark.Value) (v starlark.Value, found bool, err error) {
	i, err := m.index(key)
	return m.group(i), err == nil, err
}

func (m *reMatch) AttrNames() []string {
	return []string{"end", "group", "groupdict", "groups", "start"}
}

func (m *reMatch) Attr(name string) (starlark.Value, error) {
	var method func(group int) starlark.Value
	switch name {
	case "group":
		method = m.group
	case "start":
		method = func(i int) starlark.Value { return starlark.MakeInt(m.at[2*i]) }
	case "end":
		method = func(i int) starlark.Value { return starlark.MakeInt(m.at[2*i+1]) }
	case "groups":
		method = func(int) starlark.Value { return m.groups() }
	case "groupdict":
		method = func(int) starlark.Value { return m.groupDict() }
	default:
		return nil, nil
	}
	return starlark.NewBuiltin(name, func(
		_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
	) (starlark.Value, error) {
		var key starlark.Value = starlark.MakeInt(0)
		if err := starlark.UnpackPositionalArgs(name, args, kwargs, 0, &key); err != nil {
			return nil, err
		}
		i, err := m.index(key)
		return method(i), err
	}), nil
}

func (m *reMatch) groupDict() *starlark.Dict {
	named := starlark.NewDict(0)
	for i, name := range m.re.SubexpNames() {
		if name != "" {
			_ = named.SetKey(starlark.String(name), m.group(i)) // a string key in a new dict cannot fail
		}
	}
	return named
}
