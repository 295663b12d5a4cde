package record

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// withVariables puts variables in place of their directories in shell text, since those differ in every run.
// dirs maps the variables' names to the directories.
func withVariables(text string, dirs map[string]string) string {
	names := map[string]string{}
	for name, dir := range dirs {
		if len(dir) > 1 && strings.Contains(text, dir) {
			names[dir] = name
		}
	}
	if len(names) == 0 {
		return text
	}
	file, err := parse(text)
	if err != nil {
		return text
	}
	longestFirst := slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) })
	for i, dir := range longestFirst {
		longestFirst[i] = regexp.QuoteMeta(dir)
	}
	finder, err := regexp.Compile(`(?:^|[\s=:,<>(;|&])["']?(` + strings.Join(longestFirst, "|") + `)([\w.-]?)`)
	if err != nil { // a directory's name is not UTF-8
		return text
	}
	for _, at := range slices.Backward(finder.FindAllStringSubmatchIndex(text, -1)) {
		if form := variableForm(file, at[2], at[3]); form != "" && at[4] == at[5] {
			text = text[:at[2]] + strings.Replace(form, "NAME", names[text[at[2]:at[3]]], 1) + text[at[3]:]
		}
	}
	return text
}

// variableForm says how $NAME is written in place of the given bytes of file, or returns "" if it cannot be.
func variableForm(file *syntax.File, start, end int) (form string) {
	holds := func(n syntax.Node) bool { return int(n.Pos().Offset()) <= start && end <= int(n.End().Offset()) }
	inWord := false
	form = `"$NAME"`
	for node := range syntax.Preorder(file) { // the innermost comes last
		switch n := node.(type) {
		case *syntax.Redirect:
			if n.Hdoc != nil && holds(n.Hdoc) {
				if form = "$NAME"; n.Word.Lit() == "" || strings.Contains(n.Word.Lit(), `\`) {
					return ""
				}
			}
		case *syntax.CmdSubst:
			if holds(n) {
				form = `"$NAME"`
			}
		case *syntax.DblQuoted:
			if holds(n) {
				form = "$NAME"
			}
		case *syntax.SglQuoted:
			if holds(n) {
				return `'"$NAME"'`
			}
		case *syntax.Lit:
			inWord = inWord || holds(n)
		}
	}
	if !inWord {
		return ""
	}
	return form
}
