package filecheck

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A sample is a check file with its input and flags.
type sample struct {
	checks, input string
	options       Options
}

func (s sample) flags() (flags []string) {
	o := s.options
	for flag, on := range map[string]bool{
		"--match-full-lines": o.MatchFullLines, "--strict-whitespace": o.StrictWhitespace,
		"--ignore-case":      o.IgnoreCase,
		"--enable-var-scope": o.VarScope, "--allow-unused-prefixes": o.AllowUnusedPrefixes,
		"--allow-deprecated-dag-overlap": o.AllowDAGOverlap, "--allow-empty": true,
	} {
		if on {
			flags = append(flags, flag)
		}
	}
	for flag, values := range map[string][]string{
		"--check-prefix=": o.CheckPrefixes, "--comment-prefixes=": o.CommentPrefixes, "-D": o.Defines,
		"--implicit-check-not=": o.ImplicitNots,
	} {
		for _, value := range values {
			flags = append(flags, flag+value)
		}
	}
	return flags
}

// A generator writes directives together with an input that mostly satisfies them.
type generator struct {
	*rand.Rand
	sample
	texts    map[string]string
	numbers  map[string]int
	fresh    map[string]bool // the numbers defined on this line
	line     int
	anchored bool // NEXT has a match to follow
}

func (g *generator) chance(percent int) bool     { return g.IntN(100) < percent }
func (g *generator) pick(texts ...string) string { return texts[g.IntN(len(texts))] }

func generate(seed uint64) sample {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), texts: map[string]string{}, numbers: map[string]int{}}
	if seed%4 == 0 {
		g.regexSample()
		return g.sample
	}
	g.chooseOptions()
	for range 1 + g.IntN(6) {
		g.directive()
	}
	if g.chance(85) {
		g.input += "\n"
	}
	if g.chance(20) {
		g.input = g.mutate(g.input, "\n", "\n\n", " ", "\t", "\r", "0", "A", "add ", "never")
	}
	if g.chance(15) {
		g.checks = g.mutate(strings.TrimSuffix(g.checks, "\n"),
			strings.Fields(`{ } {{ [[ ( , : - _ # @ $ % . + * | \ 0 x -NOT N`)...) + "\n"
	}
	if g.chance(8) {
		g.checks = strings.ReplaceAll(g.checks, "\n", "\r\n")
	}
	if g.chance(8) {
		g.input = strings.ReplaceAll(g.input, "\n", "\r\n")
	}
	return g.sample
}

func (g *generator) mutate(text string, additions ...string) string {
	at := g.IntN(len(text) + 1)
	if at < len(text) && g.chance(40) {
		return text[:at] + text[at+1:]
	}
	return text[:at] + g.pick(additions...) + text[at:]
}

func (g *generator) chooseOptions() {
	o := &g.options
	*o = Options{
		MatchFullLines: g.chance(15), StrictWhitespace: g.chance(15), IgnoreCase: g.chance(15),
		VarScope: g.chance(25), AllowUnusedPrefixes: g.chance(70), AllowDAGOverlap: g.chance(10),
	}
	if g.chance(20) {
		o.CheckPrefixes = strings.Split(g.pick("A", "A,A-B", "CHECK,X86", "AB,A,_c", "CHECK,CHECK2", "A,B,C",
			g.pick("A,A", "COM", "a.b", "A-NEXT", "1", "b")), ",")
	}
	if g.chance(10) {
		o.CommentPrefixes = []string{g.pick("NOTE", "COM", "CHECK-OFF")}
	}
	if g.chance(15) {
		o.ImplicitNots = []string{g.pick("never", "noise", "{{r[0-9]}}", "{{^}}mul", "[[S]]", "a  b")}
	}
	if g.chance(30) {
		o.Defines = []string{
			"S=a.b*", "$G=x y", "#N=0x10", "#%x,H=N+10", g.pick("S=other", "E=", "#$M=-0", "#%d,D=-4", "T=[[",
				g.pick("N=1", "1=1", "#Q=Z", "#N=16", "#Q=N", "Q=1")),
		}
		g.texts["S"], g.texts["$G"], g.numbers["N"], g.numbers["H"] = "a.b*", "x y", 16, 26
	}
}

func (g *generator) directive() {
	prefix := "CHECK"
	if len(g.options.CheckPrefixes) > 0 {
		prefix = g.pick(g.options.CheckPrefixes...)
	}
	write := func(suffix, pattern string) {
		gap := g.pick(" ", " ", "", " \t")
		if g.options.StrictWhitespace && g.options.MatchFullLines && g.chance(95) {
			gap = ""
		}
		g.checks += g.pick("", "// ", "  ; ", "x = 1 # ") + prefix + suffix + ":" + gap + pattern + g.pick("", "",
			gap) + "\n"
	}
	if g.chance(15) {
		g.checks += g.pick("", "COM: ", "RUN: ", "NOTE: ", "X", "x-", "COM-NOT: ", "CHECK-OFF: ",
			"no\r") + prefix + g.pick("-NETX", "", " ", "{X}", "-COUNT") + ": noise\n"
	}
	suffix := g.pick("", "", "-NEXT", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-DAG", "-LABEL", "-COUNT-2",
		"{LITERAL}")
	if !g.anchored && g.chance(95) && slices.Contains([]string{"-NEXT", "-SAME", "-EMPTY"}, suffix) {
		suffix = ""
	}
	g.anchored = g.anchored || !slices.Contains([]string{"-NOT", "-DAG", "{LITERAL}"}, suffix)
	pattern, text := g.pattern(suffix)
	switch suffix {
	case "-NEXT":
		g.input += "\n" + g.pick("", "  ") + text
	case "-SAME":
		g.input += " " + text
	case "-EMPTY":
		g.input, pattern = g.input+"\n", ""
	case "-NOT":
		pattern = g.pick(pattern, pattern, "never", "never", "noise", "{{^$}}")
	case "-DAG":
		write(suffix, pattern)
		other, otherText := g.pattern(suffix)
		if g.chance(30) {
			other, otherText = pattern, g.pick(text, text, text, "")
		}
		g.input, pattern = g.input+"\n"+otherText+g.pick("\n", "\n", " ")+text, other
	case "-COUNT-2":
		g.input += "\n" + text + "\n" + text
	case "{LITERAL}":
		suffix = g.pick("", "-DAG", "-LABEL", "-COUNT-1") + g.pick(suffix, "{ LITERAL , LITERAL}")
		g.input += "\n" + pattern
	default:
		g.input += g.pick("\n", "\nnoise\n", "\n\n\t") + text
	}
	write(suffix, pattern)
}

func (g *generator) pattern(suffix string) (pattern, text string) {
	g.fresh, g.line = map[string]bool{}, 1+strings.Count(g.checks, "\n")
	for i := range 1 + g.IntN(3) {
		if i > 0 {
			gap := g.pick(" ", " ", ", ", "\t", "  ", "")
			pattern, text = pattern+gap, text+gap
		}
		p, t := g.piece(suffix != "-LABEL" && suffix != "-NOT" || g.chance(10))
		if g.options.IgnoreCase && g.chance(30) && !strings.Contains(t, "0x") { // FileCheck misreads 0X
			t = strings.ToUpper(t)
		}
		pattern, text = pattern+p, text+t
	}
	return pattern, text
}

func (g *generator) piece(variables bool) (pattern, text string) {
	regexes := [][2]string{
		{"[a-z]+", "mul"}, {".*", "x y"}, {"r[0-9]+", "r12"}, {"a|ab|abc", "abc"}, {"[^ ]+", "é.b"}, {"(x|y)*z", "xyz"},
		{"[[:space:]]+b", "\nb"}, {"..", "é"}, {"(q{2,3})", "qqq"}, {`\.\d`, ".d"}, {"[[:upper:]_]+", "A_B"}, {"k?",
			""},
	}
	regex, name := regexes[g.IntN(len(regexes))], g.pick("S", "T", "$G")
	switch n := g.IntN(10); {
	case n < 2:
		return "{{" + regex[0] + "}}", regex[1]
	case n < 4 && variables:
		if known, ok := g.texts[name]; ok && g.chance(70) || g.chance(3) {
			return "[[" + name + "]]", known
		}
		g.texts[name] = regex[1]
		return "[[" + name + ":" + regex[0] + "]]", regex[1]
	case n < 7 && variables:
		return g.numeric()
	}
	word := g.pick("add", "mul", "r1", "r12", "a.b", "f(x)", "[1]", "^$", "é", "{", "7", "CHECK:")
	return word, word
}

func (g *generator) numeric() (pattern, text string) {
	formats := map[string][2]string{
		"N": {"", "%d"}, "$M": {"%u,", "%d"}, "H": {"%x,", "%x"}, "D": {"%d,", "%d"}, "P": {"%#.4X, ",
			"0x%04X"}, "W": {"%.3,", "%03d"},
	}
	names := []string{"N", "N", "$M", "H", "D", "P", "W"}
	name := g.pick(names...)
	f := formats[name]
	var known []string
	for _, name := range names {
		if _, ok := g.numbers[name]; ok && (!g.fresh[name] || g.chance(10)) {
			known = append(known, name)
		}
	}
	switch n := g.IntN(10); {
	case n == 0:
		return g.pick("[[@LINE+1]]", "[[#@LINE + 1]]", "[[@LINE--01]]"), fmt.Sprint(g.line + 1)
	case n == 1:
		return "[[#" + g.pick("mul(0x100000000,0x100000000)", "18446744073709551615+1",
			"div(36893488147419103233,2)") + "]]", "18446744073709551616"
	case n == 2:
		return "[[#" + f[0] + "]]", fmt.Sprintf(f[1], g.IntN(5000))
	case n < 5 || len(known) == 0:
		value := g.IntN(300)
		if name == "D" {
			value -= 150
		}
		g.numbers[name], g.fresh[name] = value, true
		return "[[#" + f[0] + name + ":]]", fmt.Sprintf(f[1], value)
	}
	expression, value := g.expression(known, 2)
	switch g.IntN(6) {
	case 0:
		g.numbers[name], g.fresh[name] = value, true
		return "[[#" + f[0] + name + " : " + g.pick("", "== ") + expression + "]]", fmt.Sprintf(f[1], value)
	case 1:
		return "[[#" + expression + "]]", fmt.Sprintf(formats[known[0]][1], value)
	}
	return "[[#" + f[0] + expression + " ]]", fmt.Sprintf(f[1], value)
}

func (g *generator) expression(known []string, depth int) (string, int) {
	if depth == 0 || g.chance(30) {
		if name := g.pick(known...); g.chance(60) {
			return name, g.numbers[name]
		}
		n := g.IntN(20)
		return fmt.Sprintf(g.pick("%d", "%d", "%#x", "%#o", "%#b", "%O"), n), n
	}
	left, a := g.expression(known, depth-1)
	right, b := g.expression(known, depth-1)
	forms := []string{
		"%s+%s", "%s - (%s)", "add(%s,%s)", "sub( %s, %s )", "mul (%s,%s)", "max(%s,%s)", "min(%s,%s)", "div(%s,%s)",
	}
	values := []int{a + b, a - b, a + b, a - b, a * b, max(a, b), min(a, b), 0}
	if b != 0 {
		values[7] = a / b
	}
	i := g.IntN(len(forms))
	return fmt.Sprintf(forms[i], left, right), values[i]
}

// regexSample makes the verdict depend on where a match ends and what it captures.
func (g *generator) regexSample() {
	g.options.IgnoreCase, g.options.StrictWhitespace = g.chance(15), g.chance(15)
	for range 24 {
		g.input += g.pick("a", "a", "b", "b", "ab", "c", "A", " ", "-", "\n")
	}
	first := g.regex(2)
	if g.chance(15) {
		first = g.mutate(first, strings.Fields(`( ) | * + ? { {1 ^ $ \ - a-`)...)
	}
	g.checks = "CHECK: {{" + first + "}}[[X:" + g.regex(2) + "]]" + g.pick("", "b", "{{"+g.regex(1)+"}}") + "\n"
	if g.chance(15) {
		g.checks = "CHECK: [[X:" + g.pick("[ab]+", ".", "a*b", ".*") + "]]" + g.pick("", "{{.*}}", "{{(.)}}",
			"b") + "[[X]]\n"
	}
	g.input += "\n<" + g.pick("", "", "a", "b", "ab", "aa") + ">\n"
	g.checks += g.pick("CHECK: <[[X]]>\n", "CHECK-NOT: <[[X]]>\n",
		"CHECK-SAME: {{^}}"+g.pick("a", "b", "{{[^a]}}")+"\n", "")
}

func (g *generator) regex(depth int) (regex string) {
	for range 1 + g.IntN(2) {
		atom := g.pick("a", "b", "a", "b", ".", "[ab]", "[^a]", "[a-c-]", "[[:alpha:]]", "[[:space:]]", "[[.a.][=b=]]",
			`\-`, "()")
		switch n := g.IntN(20); {
		case n < 5 && depth > 0:
			atom = "(" + g.regex(depth-1) + "|" + g.regex(depth-1) + ")"
		case n < 7 && depth > 0:
			atom = "(" + g.regex(depth-1) + ")"
		case n == 7:
			regex += g.pick("^", "$", "[[:<:]]", "[[:>:]]")
			continue
		}
		regex += atom + g.pick("", "", "*", "*", "+", "?", "?", "{0,2}", "{1,}", "{1,3}")
	}
	if strings.HasSuffix(regex, "}") {
		return "(" + regex + ")"
	}
	return regex
}
