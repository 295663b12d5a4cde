package flaky

import (
	"os"
	"testing"
	"time"
)

// TestFlaky fails one time in fifty in each of two ways. A file counts the rounds.
func TestFlaky(t *testing.T) {
	count, _ := os.ReadFile("count")
	count = append(count, '.')
	if err := os.WriteFile("count", count, 0o600); err != nil {
		t.Fatal(err)
	}
	switch len(count) % 50 {
	case 25:
		t.Errorf("stale entry %p in %s at %v", &count, t.TempDir(), time.Now())
	case 0:
		var seen map[int]bool
		seen[len(count)] = true
	}
}

func TestHangs(*testing.T) { time.Sleep(time.Hour) }

func BenchmarkNothing(b *testing.B) {
	for b.Loop() {
	}
}
