package dox

import (
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// The lines that -bench, -cover and -list ask for.
var (
	machineLine     = lazy.Regexp(`^(goos|goarch|pkg|cpu): `)
	measurementLine = lazy.Regexp(`(^|\s)\d+\t *[\d.]+ \S`)
	coverageLine    = lazy.Regexp(`^coverage: (\d|\[no statements)`)
	nameLine        = lazy.Regexp(`^(Test|Benchmark|Example|Fuzz)([^\p{Ll}\s][\pL\pN_]*)?\n`)
)

// takeResults fills in done.Results, and returns the rest of the package's own output.
func (p *packageRun) takeResults(done *Package) (rest string) {
	var head, tail, other strings.Builder
	benchmarked := len(p.benchmarks) > 0
	listing := len(p.tests) == 0 && p.conclusion == "" && done.Status == Pass // -list prints no PASS
	for line := range strings.Lines(p.own.decode()) {
		switch {
		case listing && nameLine().MatchString(line):
			p.listed++
			head.WriteString(line)
		case benchmarked && machineLine().MatchString(line):
			head.WriteString(line)
		case benchmarked && measurementLine().MatchString(line) && strings.HasPrefix(line, "Benchmark"):
			// p.benchmarks has it too
		case strings.HasPrefix(line, "coverage: ") && coverageLine().MatchString(line):
			tail.WriteString(line)
		default:
			other.WriteString(line)
		}
	}
	for line := range strings.Lines(p.benchmarks.decode()) {
		measured := measurementLine().MatchString(line)
		if measured {
			p.measured++
		}
		// go announces a benchmark by its bare name, and a failure shows its own output.
		announces := p.byName[strings.TrimSuffix(line, "\n")] != nil
		if measured || done.Status != Fail && !announces {
			head.WriteString(line)
		}
	}
	done.Results = head.String() + tail.String()
	return other.String()
}
