package filecheck

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the first sample to compare with FileCheck")
	seeds     = flag.Uint64("seeds", 400, "how many samples to compare with FileCheck")
)

// status is the exit status that FileCheck should have.
func (s sample) status(ctx context.Context) int {
	file, err := Parse(s.checks, s.options)
	if err != nil {
		return 2
	}
	outcome, err := file.Check(ctx, s.input)
	if err != nil {
		return 2
	}
	return min(1, len(outcome.Failures))
}

func TestVerdictsAreThoseOfFileCheck(t *testing.T) {
	program, err := exec.LookPath("FileCheck-19")
	if err != nil {
		t.Skip("FileCheck-19 is not installed; Debian has it in llvm-19-tools")
	}
	t.Setenv("FILECHECK_OPTS", "--dump-input=never")
	path := filepath.Join(t.TempDir(), "checks")
	// The documented differences that a sample can have: 0x without digits, and a word edge with another anchor.
	deliberate := regexp.MustCompile(
		`0x[^[:xdigit:]]|0[bo][^[:alnum:]]|[<>]:\]\].*(\$|[^[]\^|[<>]:\]\])|(\$|[^[]\^).*[<>]:\]\]`)
	var counts [3]uint64
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := generate(seed)
		if deliberate.MatchString(s.checks) {
			continue
		}
		if err := os.WriteFile(path, []byte(s.checks), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		cmd := exec.CommandContext(ctx, program, append(s.flags(), path)...)
		cmd.Stdin = strings.NewReader(s.input)
		output, err := cmd.CombinedOutput()
		cancel()
		if cmd.ProcessState == nil {
			t.Fatal(err)
		}
		want := cmd.ProcessState.ExitCode()
		if want < 0 {
			t.Logf("seed %d: FileCheck gave no verdict: %v", seed, err)
			continue
		}
		if strings.Contains(string(output), `missing closing "]"`) {
			want = 2 // the one mistake in a directive for which FileCheck exits with 1
		}
		counts[want]++
		if got := s.status(t.Context()); got != want {
			t.Errorf("seed %d: status %d, FileCheck's is %d\nflags: %q\nchecks: %q\ninput: %q\n%s", seed, got, want,
				s.flags(), s.checks, s.input, output)
		}
	}
	t.Logf("%d passed, %d failed, %d were refused", counts[0], counts[1], counts[2])
	if *seeds >= 100 && (counts[0] < *seeds/3 || counts[1] < *seeds/5 || counts[2] == 0) {
		t.Error("the samples no longer cover each verdict well")
	}
}
