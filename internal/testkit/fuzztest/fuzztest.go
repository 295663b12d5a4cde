// Package fuzztest gives a fuzz target a short run that is the same every time.
// Under plain "go test" the property is tried on each seed and on some mutations
// of it. Under -fuzz, Go's own mutations take their place.
package fuzztest

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

// Text fuzzes a property of one text. mutations is the total for all seeds.
func Text(f *testing.F, mutations int, seeds []string, property func(t *testing.T, text string)) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		vary(t, mutations/len(seeds), []string{text}, seeds, func(in []string) { property(t, in[0]) })
	})
}

// Pair is Text for a property of two texts.
func Pair(f *testing.F, mutations int, seeds [][2]string, property func(t *testing.T, a, b string)) {
	var donors []string
	for _, seed := range seeds {
		f.Add(seed[0], seed[1])
		donors = append(donors, seed[:]...)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		vary(t, mutations/len(seeds), []string{a, b}, donors, func(in []string) { property(t, in[0], in[1]) })
	})
}

// vary tries seed and then its mutations, up to the first that fails.
func vary(t *testing.T, mutations int, seed, donors []string, try func([]string)) {
	input, done := append([]string(nil), seed...), false
	defer func() {
		if !done || t.Failed() {
			t.Logf("input: %q", input)
		}
	}()
	if flag.Lookup("test.fuzz").Value.String() != "" {
		mutations = 0
	}
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(t.Name()))), 0))
	for try(input); mutations > 0 && !t.Failed(); mutations-- {
		copy(input, seed)
		for range 1 + random.IntN(4) {
			i := random.IntN(len(input))
			input[i] = mutate(random, input[i], donors[random.IntN(len(donors))])
		}
		try(input)
	}
	done = true
}

// mutate cuts text short, or drops, doubles or replaces a few of its bytes.
func mutate(random *rand.Rand, text, donor string) string {
	span := func(s string) (from, to int) {
		from = random.IntN(len(s) + 1)
		return from, min(from+random.IntN(1<<random.IntN(5)), len(s))
	}
	from, to := span(text)
	var middle string
	switch random.IntN(8) {
	case 0:
		return text[:to]
	case 1:
	case 2:
		middle = text[from:to] + text[from:to]
	case 3:
		middle = string([]byte{byte(random.Uint32())})
	case 4, 5:
		awkward := []string{
			"\n", "\r", "\r\n", "\t", " ", "\x00", "\xff", "é", "\u00a0", "\ufeff",
			`\`, `"`, "'", "{{", "}}", "-", "99999999999999999999",
		}
		middle = awkward[random.IntN(len(awkward))]
	default:
		start, end := span(donor)
		middle = donor[start:end]
	}
	return text[:from] + middle + text[to:]
}
