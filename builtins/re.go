package builtins

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/eval"
)

const allMatches = -1

func (s *set) reModule() []eval.Builtin {
	const unused = "wrap it in assert_true(), or use check_lines()"
	return []eval.Builtin{{
		Name: "re.search", Params: "pattern, text", Pure: true, Unused: unused,
		Doc: `Returns the first match of a regular expression (Go syntax) in a text, or None.

A match has group(n_or_name=0), groups(), groupdict(), start(n=0) and end(n=0), and
match[n] is match.group(n). Positions count bytes.`,
		Fn: s.withRegexp(func(_ *eval.Call, re *regexp.Regexp, text string) (starlark.Value, error) {
			return newMatch(re, text, re.FindStringSubmatchIndex(text)), nil
		}),
	}, {
		Name: "re.match", Params: "pattern, text", Pure: true, Unused: unused,
		Doc: "Is re.search() for a match that starts where the text does.",
		Fn: s.withRegexp(func(_ *eval.Call, re *regexp.Regexp, text string) (starlark.Value, error) {
			if at := re.FindStringSubmatchIndex(text); at != nil && at[0] == 0 {
				return newMatch(re, text, at), nil
			}
			return nil, nil
		}),
	}, {
		Name: "re.findall", Params: "pattern, text", Pure: true, Unused: unused, Fn: s.withRegexp(findAll),
		Doc: "Returns every match as a text: the whole of it, its one group, or a tuple of its groups.",
	}, {
		Name: "re.sub", Params: "pattern, replacement, text, count=0", Pure: true, Fn: s.withRegexp(substitute),
		Doc: `Replaces every match, or the first count of them.

replacement is a function of the match, or a text in which \1 and \g<name> stand for
groups, \n and \t for those characters and \\ for a backslash.`,
	}, {
		Name: "re.split", Params: "pattern, text, maxsplit=0", Pure: true, Fn: s.withRegexp(split),
		Doc: "Returns the pieces of a text between matches, with the matches' groups among them.",
	}, {
		Name: "re.escape", Params: "text", Pure: true, Fn: editing("text", regexp.QuoteMeta),
		Doc: "Returns the regular expression that matches exactly a text.",
	}}
}

func (s *set) withRegexp(use func(*eval.Call, *regexp.Regexp, string) (starlark.Value, error)) builtinFunc {
	return func(c *eval.Call) (starlark.Value, error) {
		re, err := s.patterns.Regexp(c.Text("pattern"))
		if err != nil {
			_ = c.Invalid("pattern", "is wrong: %v", err)
		}
		text := c.Text("text")
		if err := c.Err(); err != nil {
			return nil, err
		}
		return use(c, re, text)
	}
}

func findAll(_ *eval.Call, re *regexp.Regexp, text string) (starlark.Value, error) {
	var found []starlark.Value
	for _, groups := range re.FindAllStringSubmatch(text, allMatches) {
		if len(groups) <= 2 {
			found = append(found, starlark.String(groups[len(groups)-1]))
		} else {
			found = append(found, tupleOf(groups[1:], textValue))
		}
	}
	return starlark.NewList(found), nil
}

func split(c *eval.Call, re *regexp.Regexp, text string) (starlark.Value, error) {
	var pieces []starlark.Value
	done := 0
	for _, at := range re.FindAllStringSubmatchIndex(text, cmp.Or(c.Int("maxsplit", 0), allMatches)) {
		pieces = append(pieces, starlark.String(text[done:at[0]]))
		pieces = append(pieces, (&reMatch{re: re, text: text, at: at}).groups()...)
		done = at[1]
	}
	return starlark.NewList(append(pieces, starlark.String(text[done:]))), nil
}

func substitute(c *eval.Call, re *regexp.Regexp, text string) (starlark.Value, error) {
	fn, isFunction := c.Value("replacement").(starlark.Callable)
	template := ""
	if !isFunction {
		var err error
		if template, err = goTemplate(re, c.Text("replacement")); err != nil {
			return nil, c.Invalid("replacement", "%v", err)
		}
	}
	var out []byte
	done := 0
	for _, at := range re.FindAllStringSubmatchIndex(text, cmp.Or(c.Int("count", 0), allMatches)) {
		out, done = append(out, text[done:at[0]]...), at[1]
		if !isFunction {
			out = re.ExpandString(out, template, text, at)
			continue
		}
		v, err := c.Invoke(fn, newMatch(re, text, at))
		if err != nil {
			return nil, err
		}
		out = append(out, c.TextOf("replacement", v)...)
	}
	return starlark.String(append(out, text[done:]...)), nil
}

// goTemplate rewrites a replacement in Python's notation for Regexp.Expand.
func goTemplate(re *regexp.Regexp, replacement string) (string, error) {
	var template strings.Builder
	rest := strings.ReplaceAll(replacement, "$", "$$")
	for {
		before, escape, found := strings.Cut(rest, `\`)
		template.WriteString(before)
		if !found {
			return template.String(), nil
		}
		rest = strings.TrimLeft(escape, "0123456789")
		group := escape[:len(escape)-len(rest)]
		if named, ok := strings.CutPrefix(escape, "g<"); ok {
			group, rest, _ = strings.Cut(named, ">")
		}
		if n, err := strconv.Atoi(group); err == nil && n <= re.NumSubexp() || re.SubexpIndex(group) >= 0 {
			template.WriteString("${" + group + "}")
		} else if group != "" {
			return "", fmt.Errorf("names the group %s, which the pattern lacks", group)
		} else if i := strings.Index(`\nt`, escape[:min(1, len(escape))]); i >= 0 && escape != "" {
			template.WriteByte("\\\n\t"[i])
			rest = escape[1:]
		} else {
			template.WriteByte('\\')
		}
	}
}
