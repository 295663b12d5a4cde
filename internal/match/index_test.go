package match

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheIndexNeverHidesALineThatMatches(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	join := func(most int, parts ...string) (text string) {
		for range 1 + rng.IntN(most) {
			text += parts[rng.IntN(len(parts))]
		}
		return text
	}
	narrowed, matched := 0, 0
	for round := range 300 {
		var actual, want strings.Builder
		for range 30 {
			actual.WriteString(join(5, "a", "b", "A", "ab", " ", "k", "\u212a", "é", "É", "\xff", "1") + "\n")
			want.WriteString(join(3, "a", "b", "ab", " a", "b ", "é", "\xff", "{{.*}}", `{{\d}}`, "{{(?i)ak}}",
				"{{(?i)é}}", "{{ab|1}}", "{{(ab)?}}", "{{(ab){0,2}}}", "{{b+a}}", "{{a|}}",
				`{{" a"}}`, `{{a\x{FFFD}}}`) + "\n")
		}
		o := Options{Mode: []Mode{Unordered, Contains}[round%2], Strict: round%3 == 0}
		m, err := testScope(t).newMatcher(t.Context(), actual.String(), Expectation{Text: want.String()}, o)
		if err != nil {
			t.Fatal(err)
		}
		m.makeIndex()
		for i := range m.wants {
			w := &m.wants[i]
			lines, known := m.candidates(w)
			for j := 0; known && j < m.out.len(); j++ {
				switch isCandidate, matches := slices.Contains(lines, int32(j)), m.test(w, j); {
				case matches && !isCandidate:
					t.Fatalf("%+v: %q matches %q, which the index leaves out", o, w.text, m.out.untrimmed(j))
				case matches:
					matched++
				case !isCandidate:
					narrowed++
				}
			}
		}
	}
	if narrowed < 10_000 || matched < 1000 {
		t.Errorf("the index left out only %d lines, and kept %d matches", narrowed, matched)
	}
}

// Steps, unlike time, do not depend on the machine.
func TestTenTimesTheLinesTakeAboutTenTimesTheSteps(t *testing.T) {
	for _, g := range growths() {
		var steps [2]int64
		for k, n := range []int{600, 6000} {
			actual, want := g.build(n)
			m, err := testScope(t).newMatcher(t.Context(), actual, Expectation{Text: want}, g.options)
			if err != nil {
				t.Fatal(err)
			}
			if outcome, err := m.check(); err != nil || g.holds != (outcome.Mismatch == nil) {
				t.Fatalf("%s at %d: %+v, %v", g.name, n, outcome.Mismatch, err)
			}
			steps[k] = m.spent
		}
		if steps[1] > 13*steps[0] {
			t.Errorf("%s takes %d steps, and then %d", g.name, steps[0], steps[1])
		}
	}
}

// growths are checks that cost the square of their size if each expected line is tried on each line.
func growths() (all []load) {
	shuffled := func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		return strings.Join(lines, "")
	}
	const line = "12:30 worker finished its job %d in 2s"
	add := func(name string, o Options, holds bool, format, want string) {
		all = append(all, load{name: name, options: o, holds: holds, build: func(n int) (string, string) {
			return shuffled(numbered(n, format)), numbered(n, want)
		}})
	}
	for _, want := range []string{
		line,
		`{{\S+}} worker finished its job %d in {{duration}}`,
		`{{\S+}} worker finished its {{\w+}} %d {{.*}}`,
		`{{.*}} %d in {{.*}}`,
		`12:30 worker {{.*}} job %d in 2s`,
		`{{.*job %d in.*}}`,
		`{{.*}}{{(?i)JOB %d IN}} 2s`,
		`{{.*}} {{(job %[1]d in|task %[1]d at)}} 2s`,
	} {
		other := strings.Replace(line, "%d", "x%dx", 1)
		add("unordered "+want, unordered, true, line, want)
		add("unordered and missing "+want, unordered, false, other, want)
		add("contains "+want, contains, true, line, want)
		add("absent "+want, Options{Mode: Absent}, true, other, want)
		add("exact "+want, exact, false, other, want)
	}
	repeated := func(name string, o Options, holds bool, line, want string) {
		all = append(all, load{name: name, options: o, holds: holds, build: func(n int) (string, string) {
			return strings.Repeat(line, n), strings.Repeat(want, n)
		}})
	}
	repeated("repeated", unordered, true, "a 1\nb 2\n", "b {{number}}\n{{any}}\n")
	repeated("repeated and missing", unordered, false, "a 1\nb 2\n", "{{\\w}} 1\n{{a|c}} {{number}}\n")
	repeated("repeated and absent", Options{Mode: Absent}, true, "a 1\nb 2\n", "a {{[a-z]}}\n{{\\d\\d}}\n")
	return all
}
