package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match"
)

// maxToken bounds the text that one pattern of several tokens stands for, which keeps the work linear.
const maxToken = 1024

// A gap is a part of a line that varies.
type gap struct {
	start, end    int    // in the first line
	first, second string // what the two runs have there
	pattern       string // with its braces
	name          string // of the pattern, if it is a single named one
	isTime        bool
}

// A fitter finds the gaps in pairs of lines, and chooses their patterns.
type fitter struct {
	Period
	mayBeCurrent func(line string) bool
	library      *match.Library
	hidden       func(name string) bool // the name means something else here
	own          []string               // the project's patterns for particular things, narrowest first
	ownWords     []string               // those that take any word
	compiled     map[string]*regexp.Regexp
}

// probes are sample values that rank the project's patterns: the fewer a pattern matches, the narrower it is.
var probes = [...]string{"7", "1234567890123", "9fceb02", "9FCEB02", "Zq", "ZQ", "z_9", "z-9", "z.9", "z/9", "z=9"}

func newFitter(library *match.Library, period Period, hidden func(string) bool) *fitter {
	f := &fitter{Period: period, library: library, hidden: hidden, compiled: map[string]*regexp.Regexp{}}
	f.mayBeCurrent = period.prefilter()
	width := map[string]int{}
	for _, name := range library.Configured() {
		for _, probe := range probes {
			if f.fits(name, probe) {
				width[name]++
			}
		}
		switch {
		case f.fits(name, "zq zq"): // like {{any}}, it would check nothing
		case f.fits(name, "zq"):
			f.ownWords = append(f.ownWords, name)
		default:
			f.own = append(f.own, name)
		}
	}
	for _, names := range [][]string{f.own, f.ownWords} {
		slices.SortStableFunc(names, func(a, b string) int { return width[a] - width[b] })
	}
	return f
}

// prefix returns the length of the longest start of text that a named pattern matches, or 0.
func (f *fitter) prefix(name, text string) int {
	re, known := f.compiled[name]
	if !known {
		if expr := f.library.Expr(name); expr != "" && !f.hidden(name) {
			if re, _ = regexp.Compile(`^(?:` + expr + `)`); re != nil { // one that Go cannot compile is not offered
				re.Longest()
			}
		}
		f.compiled[name] = re
	}
	if re == nil {
		return 0
	}
	return len(re.FindString(text))
}

func (f *fitter) fits(name string, texts ...string) bool {
	misfit := func(text string) bool { return text == "" || f.prefix(name, text) != len(text) }
	return !slices.ContainsFunc(texts, misfit)
}

// firstFit returns the first of the names that fits all the texts, or "".
func (f *fitter) firstFit(names []string, texts ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return f.fits(name, texts...) }); i >= 0 {
		return names[i]
	}
	return ""
}

// A pair is two lines, and how far their tokens have been read.
type pair struct {
	a, b tokenLine
	i, j int
}

// after returns the indexes of the tokens that follow the next m bytes of a and n of b, or 0 if that splits a token.
func (p pair) after(m, n int) (i, j int) {
	i, j = p.a.endingAt(p.i, p.a.tokens[p.i].start+m), p.b.endingAt(p.j, p.b.tokens[p.j].start+n)
	if i == 0 || j == 0 {
		return 0, 0
	}
	return i, j
}

// gapTo returns the gap from the present tokens up to i and j.
func (p pair) gapTo(i, j int, name string) gap {
	return gap{
		start: p.a.tokens[p.i].start, end: p.a.tokens[i-1].end, first: p.a.span(p.i, i), second: p.b.span(p.j, j),
		pattern: "{{" + name + "}}", name: name,
	}
}

// gaps returns the parts in which two lines differ, and those that are a time of the period.
// If no pattern fits one, it returns those before it, and its offset as stuck. Otherwise stuck is -1.
func (f *fitter) gaps(first, second string) (found []gap, stuck int) {
	if first == second && !f.mayBeCurrent(first) {
		return nil, -1
	}
	times := f.mentions(first)
	if first == second && !slices.ContainsFunc(times, func(m mention) bool { return m.current }) {
		return nil, -1
	}
	p := pair{a: tokenize(first, times), b: tokenize(second, f.mentions(second))}
	field := p // where the present run of tokens without spaces began
	for p.i < len(p.a.tokens) && p.j < len(p.b.tokens) {
		if opensField(p.a, p.i) && opensField(p.b, p.j) {
			field = p
		}
		g, i, j := f.next(p)
		if i == 0 || endsField(p.a, i) != endsField(p.b, j) {
			if whole, k, l := f.wholeField(field); k > p.i {
				found = slices.DeleteFunc(found, func(g gap) bool { return g.start >= whole.start })
				g, i, j = whole, k, l
			} else if i == 0 {
				return found, p.a.tokens[field.i].start
			}
		}
		if p.i, p.j = i, j; g.pattern != "" {
			found = append(found, g)
		}
	}
	if p.i < len(p.a.tokens) || p.j < len(p.b.tokens) {
		if len(p.a.tokens) == 0 {
			return nil, 0
		}
		return found, p.a.tokens[field.i].start
	}
	// Spaces may vary only to pad something else that does.
	for k, g := range found {
		pads := k > 0 && found[k-1].end == g.start || k+1 < len(found) && found[k+1].start == g.end
		if g.pattern == padding && !pads {
			return found[:k], g.start
		}
	}
	return found, -1
}

const padding = "{{ +}}"

// next reads one value from each line: a token, or several that belong together. It returns the indexes of the tokens
// after it, or 0 if no pattern fits. The gap is zero if the value does not vary.
func (f *fitter) next(p pair) (g gap, i, j int) {
	if g, i, j = f.ownValue(p); i > 0 {
		return g, i, j
	}
	if g, i, j = f.compound(p); i > 0 {
		return g, i, j
	}
	i, j = p.i+1, p.j+1
	a, b := p.a.tokens[p.i], p.b.tokens[p.j]
	switch g = p.gapTo(i, j, ""); {
	case g.first == g.second && !a.current:
		return gap{}, i, j
	case a.kind == instant && b.kind == instant:
		g.pattern, g.isTime = f.timePattern(g.first, a.end-a.zoneAt), true
		if g.pattern == f.timePattern(g.second, b.end-b.zoneAt) {
			return g, i, j
		}
	case a.kind == spaces && b.kind == spaces && strings.Trim(g.first+g.second, " ") == "":
		g.pattern = padding
		return g, i, j
	case (a.kind == word || a.kind == instant) && (b.kind == word || b.kind == instant):
		if g = f.wordGap(g); g.name != "" {
			return g, i, j
		}
	}
	return gap{}, 0, 0
}

// matchBoth matches a named pattern in both lines, and returns the indexes of the tokens after it, or 0.
func (f *fitter) matchBoth(p pair, name string) (i, j int) {
	length := func(l tokenLine, from int) int {
		start := l.tokens[from].start
		return f.prefix(name, l.text[start:min(len(l.text), start+maxToken)])
	}
	return p.after(length(p.a, p.i), length(p.b, p.j))
}

// ownValue reads the longest value that varies and fits a pattern of the project.
func (f *fitter) ownValue(p pair) (g gap, i, j int) {
	for _, name := range f.own {
		k, l := f.matchBoth(p, name)
		if k <= i || p.a.is(p.i, spaces) {
			continue
		}
		found := p.gapTo(k, l, name)
		found.isTime = slices.ContainsFunc(p.a.tokens[p.i:k], func(t token) bool { return t.current })
		// A pattern that takes only the start of a built-in value, as \d+ does of a UUID, is not meant for it.
		if _, whole, _ := f.compound(p); (found.first != found.second || found.isTime) && whole <= k {
			g, i, j = found, k, l
		}
	}
	return g, i, j
}

// compound reads a value that varies and has several tokens in at least one line.
func (f *fitter) compound(p pair) (g gap, i, j int) {
	a, b := p.a.text[p.a.tokens[p.i].start:], p.b.text[p.b.tokens[p.j].start:]
	if n := hexPairsLength(a); n > 0 && n == hexPairsLength(b) && a[:n] != b[:n] {
		// Pair by pair, some would look fixed, or decimal, by chance.
		if i, j = p.after(n, n); i > 0 {
			g = p.gapTo(i, j, "")
			g.pattern = "{{[0-9A-Fa-f:]{" + strconv.Itoa(n) + "}}}"
			return g, i, j
		}
	}
	signed := (a[0] == '-') != (b[0] == '-')
	if !signed && (!p.a.is(p.i, word) || !p.b.is(p.j, word)) {
		return gap{}, 0, 0
	}
	before := p.a.text[:p.a.tokens[p.i].start]
	dotted := func(rest string) bool { return strings.HasPrefix(rest, ".") && startsWith(rest[1:], isDigit) }
	for _, name := range []string{"uuid", "semver", "duration", "number", "float"} {
		if name != "uuid" && strings.HasSuffix(before, ".") && endsIn(before[:len(before)-1], isDigit) {
			break // the middle of an address such as 10.0.0.7
		}
		if i, j = f.matchBoth(p, name); i == 0 || i == p.i+1 && j == p.j+1 {
			continue
		}
		g = p.gapTo(i, j, name)
		core := func(version string) string { return version[:strings.IndexAny(version+"-", "-+")] }
		if g.first == g.second || name == "semver" && core(g.first) == core(g.second) ||
			name != "uuid" && (dotted(a[len(g.first):]) || dotted(b[len(g.second):])) {
			continue
		}
		return g, i, j
	}
	return f.quantity(p, a, b)
}

// hexPairsLength returns the length of the MAC address or fingerprint that starts text, as in 0A:1B:..., or 0.
func hexPairsLength(text string) int {
	const minPairs = 6
	pairs := 0
	for pair := range strings.SplitSeq(text[:min(len(text), maxToken)], ":") {
		if len(pair)-len(strings.TrimLeft(pair, "0123456789ABCDEFabcdef")) != 2 {
			break
		}
		if pairs++; len(pair) > 2 {
			break
		}
	}
	if pairs < minPairs {
		return 0
	}
	return 3*pairs - 1
}

// quantity reads a fraction with a unit, as in 1.5MB. a and b are the rests of the lines.
func (f *fitter) quantity(p pair, a, b string) (g gap, i, j int) {
	a, b = a[:min(len(a), maxToken)], b[:min(len(b), maxToken)]
	m, n := f.prefix("float", a), f.prefix("float", b)
	unit := a[m : len(a)-len(strings.TrimLeftFunc(a[m:], unicode.IsLetter))]
	if m == 0 || n == 0 || unit == "" || a[:m] == b[:n] || !strings.Contains(a[:m]+b[:n], ".") ||
		!strings.HasPrefix(b[n:], unit) {
		return gap{}, 0, 0
	}
	start := p.a.tokens[p.i].start
	if i, j = p.after(m+len(unit), n+len(unit)); i == 0 {
		return gap{}, 0, 0
	}
	return gap{start: start, end: start + m, first: a[:m], second: b[:n], pattern: "{{float}}", name: "float"}, i, j
}

// minBareHash is the length from which a word is taken for a hash even if it looks like something else.
const minBareHash = 7

// wordGap gives a gap of one word its pattern. A label or a unit that both words have stays out of it.
func (f *fitter) wordGap(whole gap) gap {
	named := func(g gap, names ...string) gap {
		g.name = f.firstFit(names, g.first, g.second)
		g.pattern = "{{" + g.name + "}}"
		return g
	}
	without := func(head, tail string) gap {
		g := whole
		for _, text := range []*string{&g.first, &g.second} {
			rest, hasHead := strings.CutPrefix(*text, head)
			rest, hasTail := strings.CutSuffix(rest, tail)
			if *text = rest; !hasHead || !hasTail {
				return gap{}
			}
		}
		g.start, g.end = g.start+len(head), g.end-len(tail)
		return g
	}
	value := func(g gap) gap {
		names := []string{"number", "hash64", "hash8", "hex", "duration"}
		if len(g.first) < minBareHash && !strings.ContainsFunc(g.first+g.second, isDigit) {
			names = nil
		} else if len(g.first) < minBareHash {
			names = []string{"number", "duration", "hex"}
		}
		return named(g, slices.Concat(f.own, names)...)
	}
	text := whole.first
	notDigit := func(r rune) bool { return !isDigit(r) }
	label := text[:len(text)-len(strings.TrimLeftFunc(text, notDigit))]
	unit := text[len(strings.TrimRightFunc(text, notDigit)):]
	for _, g := range []gap{
		value(whole),
		value(without(text[:strings.LastIndexByte(text, '_')+1], "")),
		named(without(label, unit), "number"),
	} {
		if g.name != "" {
			return g
		}
	}
	if isProse(whole.first) && isProse(whole.second) { // "passed" and "failed" are two results, not two names
		return named(whole, f.ownWords...)
	}
	return named(whole, slices.Concat(f.ownWords, []string{"word"})...)
}

// isProse reports whether a word is spelt as one of a language is: in small letters, capitals, or with one capital.
func isProse(word string) bool {
	_, size := utf8.DecodeRuneInString(word)
	isOther := func(r rune) bool { return !unicode.IsLetter(r) }
	return !strings.ContainsFunc(word, isOther) &&
		(word == strings.ToUpper(word) || word[size:] == strings.ToLower(word[size:]))
}

func isFieldEnd(l tokenLine, i int) bool {
	return l.is(i, spaces) || l.is(i, mark) && strings.ContainsAny(l.at(i), `"'<>()[],;`)
}

func opensField(l tokenLine, i int) bool {
	return i == 0 || isFieldEnd(l, i-1) || l.is(i-1, braces) && !strings.HasPrefix(l.at(i-1), `{{"`)
}

func endsField(l tokenLine, i int) bool { return i == len(l.tokens) || isFieldEnd(l, i) }

// wholeField reads up to the next space, quote or bracket, if that text is a URL or a path in both lines.
func (f *fitter) wholeField(p pair) (g gap, i, j int) {
	end := func(l tokenLine, i int) int {
		for ; !endsField(l, i); i++ {
			if l.is(i, braces) {
				return 0
			}
		}
		return i
	}
	if i, j = end(p.a, p.i), end(p.b, p.j); i <= p.i || j <= p.j {
		return gap{}, 0, 0
	}
	g = p.gapTo(i, j, "")
	names := append(slices.Clone(f.ownWords), "url")
	rooted := func(path string) bool { return strings.HasPrefix(strings.TrimLeft(path, ".~"), "/") }
	if rooted(g.first) && rooted(g.second) {
		names = append(names, "path")
	}
	if name := f.firstFit(names, g.first, g.second); name != "" {
		return p.gapTo(i, j, name), i, j
	}
	return gap{}, 0, 0
}

// timePattern returns one named pattern for a time, or else one for each of its fields.
// Its last zoneLength bytes are a zone, which then stays.
func (f *fitter) timePattern(text string, zoneLength int) string {
	if strings.HasSuffix(text, agoSuffix) {
		return "{{number}} {{seconds?}}" + agoSuffix
	}
	whole := []string{"timestamp", "ctime", "rfc1123", "date", "time", "number", "float"}
	if len(text) != len("20060102150405") {
		whole = slices.Insert(whole, 0, "timestamp_ms")
	}
	if name := f.firstFit(whole, text); name != "" {
		return "{{" + name + "}}"
	}
	var pattern strings.Builder
	for rest := text[:len(text)-zoneLength]; rest != ""; {
		length, piece := 0, rest[:1]
		for _, name := range []string{"date", "time", "month_day", "month", "weekday", "number"} {
			if n := f.prefix(name, rest); n > 0 && rest[0] != '-' && !startsWith(rest[n:], isDigit) {
				length, piece = n, "{{"+name+"}}"
				break
			}
		}
		pattern.WriteString(piece)
		rest = rest[cmp.Or(length, 1):]
	}
	return pattern.String() + text[len(text)-zoneLength:]
}
