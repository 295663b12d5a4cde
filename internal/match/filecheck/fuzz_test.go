package filecheck

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzEveryProblemHasAPlaceInTheFile(f *testing.F) {
	var seeds [][2]string
	for seed := range uint64(40) {
		s := generate(seed)
		seeds = append(seeds, [2]string{s.checks, string(rune(seed)) + s.input})
	}
	fuzztest.Pair(f, 2000, seeds, func(t *testing.T, checks, input string) {
		var flags byte
		if input != "" {
			flags, input = input[0], input[1:]
		}
		file, err := Parse(checks, Options{
			MatchFullLines: flags&1 != 0, StrictWhitespace: flags&2 != 0, IgnoreCase: flags&4 != 0,
			VarScope: flags&8 != 0, Pedantic: flags&16 != 0,
		})
		var problems []*Problem
		if p, ok := errors.AsType[*Problem](err); ok {
			problems = append(problems, p)
		} else if err != nil {
			t.Fatalf("%v is not a Problem", err)
		} else {
			outcome, _ := file.Check(t.Context(), input) // a limit is no fault
			problems = slices.Concat(outcome.Failures, file.NearMisses)
		}
		for _, p := range problems {
			if p.Message == "" || p.Offset+p.Length > len(p.Source) ||
				p.Line > 0 && !strings.HasPrefix(strings.Split(checks, "\n")[p.Line-1], p.Source) {
				t.Errorf("%#v is not a place in the file", p)
			}
		}
	})
}
