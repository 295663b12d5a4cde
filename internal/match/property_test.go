package match

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

// The reference works on lines of two letters. An expected line is two atoms:
// a letter, a class, "=x" to capture or "$x" to reuse. It tries everything.
type reference struct {
	Options
	wants [][]string // nil for "..."
	lines []string

	wantDepths, depths []int // of wants and of lines, if nesting is checked
}

// nests reports whether line j may follow line last as wants[i] follows the expected line before it.
func (r reference) nests(i, last, j int) bool {
	if r.depths == nil || last < 0 {
		return true
	}
	before := i - 1
	for r.wants[before] == nil {
		before--
	}
	return cmp.Compare(r.wantDepths[i], r.wantDepths[before]) == cmp.Compare(r.depths[j], r.depths[last])
}

func (r reference) matches(atoms []string, line string, values map[string]string) (map[string]string, bool) {
	values = maps.Clone(values)
	for k, atom := range atoms {
		letter := line[k : k+1]
		if atom[0] != '=' && atom[0] != '$' {
			if !strings.Contains(atom, letter) {
				return nil, false
			}
		} else if value, ok := values[atom[1:]]; ok && value != letter {
			return nil, false
		} else {
			values[atom[1:]] = letter
		}
	}
	return values, true
}

// holds places wants[i:], given the last line used, and whether "..." came since.
func (r reference) holds(i, last int, gap bool, used uint, values map[string]string) bool {
	if i == len(r.wants) {
		switch r.Mode {
		case Exact:
			return gap || last == len(r.lines)-1
		case Unordered:
			return used == 1<<len(r.lines)-1 || slices.ContainsFunc(r.wants, func(w []string) bool { return w == nil })
		}
		return true
	}
	if r.wants[i] == nil {
		return r.holds(i+1, last, true, used, values)
	}
	for j, line := range r.lines {
		allowed := map[Mode]bool{
			Exact:     j == last+1 || gap && j > last,
			Ordered:   j > last && (gap || last < 0 || r.Window == 0 || j-last <= r.Window),
			Unordered: used&(1<<j) == 0,
			Contains:  true,
		}[r.Mode]
		if !allowed || !r.nests(i, last, j) {
			continue
		}
		if next, ok := r.matches(r.wants[i], line, values); ok && r.holds(i+1, j, false, used|1<<j, next) {
			return true
		}
	}
	return false
}

func randomCase(rng *rand.Rand) (r reference, want string) {
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	r.Mode = Mode(pick("exact", "exact", "ordered", "unordered", "contains"))
	if r.Mode == Ordered {
		r.Window = rng.IntN(4)
	}
	r.Strict = rng.IntN(4) == 0
	captured := map[string]bool{}
	dots := func() {
		if r.Mode != Contains && rng.IntN(4) == 0 {
			r.wants, want = append(r.wants, nil), want+"...\n"
		}
	}
	n := 1 + rng.IntN(5)
	for range n {
		dots()
		var atoms []string
		for range 2 {
			atom := pick("a", "b", "ab", "bc", "abc", "abc", "=x", "=y", "$x", "$y")
			switch name := atom[1:]; {
			case atom[0] == '$' && captured[name]:
				want += "{{" + name + "}}"
			case atom[0] == '$' || atom[0] == '=':
				want, captured[name] = want+"{{"+name+":.}}", true
			case len(atom) == 1:
				want += atom
			default:
				want += "{{[" + atom + "]}}"
			}
			atoms = append(atoms, atom)
		}
		r.wants, want = append(r.wants, atoms), want+"\n"
	}
	dots()
	if rng.IntN(3) > 0 {
		n = rng.IntN(9)
	}
	for range n {
		r.lines = append(r.lines, pick("a", "b", "c")+pick("a", "b"))
	}
	return r, want
}

func TestVerdictsAgreeWithASearchThatTriesEverything(t *testing.T) {
	s, rng := testScope(t), rand.New(rand.NewPCG(1, 2))
	verdicts := map[bool]int{}
	for range 6000 {
		r, want := randomCase(rng)
		actual := ""
		for _, line := range r.lines {
			actual += line + "\n"
		}
		m := mustCheck(t, s, actual, want, r.Options).Mismatch
		holds := r.holds(0, -1, false, 0, map[string]string{})
		verdicts[holds]++
		if holds != (m == nil) {
			t.Fatalf("%+v: %q against %q: got %+v", r.Options, want, actual, m)
		}
		if m == nil {
			continue
		}
		differs := slices.ContainsFunc(m.Diff, func(l event.DiffLine) bool {
			return l.Op == event.Want || l.Op == event.Got
		})
		if !differs || m.Index < 0 || r.wants[m.Index] == nil {
			t.Fatalf("%+v: %q against %q is not explained: %+v", r.Options, want, actual, m)
		}
		last := 0
		for _, row := range m.Diff {
			if row.Line > 0 && (row.Line <= last || r.lines[row.Line-1] != row.Text) {
				t.Fatalf("%+v: %q against %q is misquoted: %+v", r.Options, want, actual, m)
			}
			last = max(last, row.Line)
		}
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("lopsided cases: %v", verdicts)
	}
}

func TestNestingAgreesWithASearchThatTriesEverything(t *testing.T) {
	s, rng := testScope(t), rand.New(rand.NewPCG(7, 8))
	verdicts := map[[2]bool]int{} // without nesting, and with it
	for range 30_000 {
		r, flat := randomCase(rng)
		if r.Strict = false; r.Mode != Exact && r.Mode != Ordered {
			continue
		}
		for range rng.IntN(6) {
			r.lines = append(r.lines, []string{"aa", "ab", "ba", "bb"}[rng.IntN(4)])
		}
		lenient := r.holds(0, -1, false, 0, map[string]string{})
		want, actual, used := "", "", map[int]bool{}
		for i, line := range slices.Collect(strings.Lines(flat)) {
			depth := rng.IntN(3)
			r.wantDepths, want = append(r.wantDepths, depth), want+strings.Repeat("  ", 1+depth)+line
			if r.wants[i] != nil {
				used[depth] = true
			}
		}
		for _, line := range r.lines {
			depth := rng.IntN(3)
			r.depths, actual = append(r.depths, depth), actual+[]string{"", "   ", "\t"}[depth]+line+"\n"
		}
		if len(used) == 1 {
			r.depths = nil
		}
		holds := r.holds(0, -1, false, 0, map[string]string{})
		verdicts[[2]bool{lenient, holds}]++
		m := mustCheck(t, s, actual, want, r.Options).Mismatch
		if holds != (m == nil) || m != nil && lenient != strings.Contains(m.Message, "nested") {
			t.Fatalf("%+v: %q against %q: %s", r.Options, want, actual, brief(m))
		}
	}
	if verdicts[[2]bool{true, true}] < 500 || verdicts[[2]bool{true, false}] < 500 {
		t.Errorf("lopsided cases: %v", verdicts)
	}
}

func TestALineMatchesAsOneRegexpWould(t *testing.T) {
	s, rng := testScope(t), rand.New(rand.NewPCG(3, 4))
	exprs := []string{`a*`, `.+`, `.*?`, `a|ab`, `(b|-)+`, `\b`, `^`, `$`, `-?`, `(?i)A`}
	for range 4000 {
		want, source, line := "", "", "a"
		for k := range 1 + rng.IntN(4) {
			switch expr := exprs[rng.IntN(len(exprs))]; {
			case rng.IntN(3) == 0:
				text := []string{"a", "b", "-"}[rng.IntN(3)]
				want, source = want+text, source+text
			case k == 1:
				want, source = want+"{{v:"+expr+"}}", source+"(?P<v>"+expr+")"
			default:
				want, source = want+"{{"+expr+"}}", source+"(?:"+expr+")"
			}
		}
		if rng.IntN(3) == 0 { // an empty repeat changes nothing but the engine
			want = "{{e:()}}" + want + "{{e}}"
		}
		for range rng.IntN(5) {
			line += string("ab-"[rng.IntN(3)])
		}
		o := contains
		if rng.IntN(2) == 0 {
			o, source = exact, "^"+source+"$"
		}
		re := regexp.MustCompile(source)
		groups, got := re.FindStringSubmatch(line), mustCheck(t, s, line, want, o)
		if v := re.SubexpIndex("v"); (groups != nil) != (got.Mismatch == nil) ||
			groups != nil && v > 0 && groups[v] != got.Captures["v"] {
			t.Fatalf("%+v: %q against %q: got %+v, want %q", o, want, line, got, groups)
		}
	}
}

func TestManyOverlappingPatternsArePairedWheneverTheyCanBe(t *testing.T) {
	s, rng := testScope(t), rand.New(rand.NewPCG(5, 6))
	lines := strings.Fields(numbered(2*manyLines, "n%03d"))
	for range 5 {
		// Each pattern has a line of its own, and two others to tempt it.
		var wants []string
		for _, own := range rng.Perm(len(lines)) {
			wants = append(wants, "{{"+lines[rng.IntN(len(lines))]+"|"+lines[own]+"|"+lines[rng.IntN(len(lines))]+"}}")
		}
		want := strings.Join(wants, "\n")
		if m := mustCheck(t, s, strings.Join(lines, "\n"), want, unordered).Mismatch; m != nil {
			t.Fatal(m.Message)
		}
		if m := mustCheck(t, s, strings.Join(lines[1:], "\n")+"\nn", want, unordered).Mismatch; m == nil ||
			m.Message != lacksLine {
			t.Fatalf("got %+v", m)
		}
	}
}
