package repeat

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

const (
	// maxScanned bounds how much of each end of a stream is searched for a cause.
	maxScanned = 256 << 10
	maxLine    = 300
	// maxCauseLines is how many lines of plain output make up a cause.
	maxCauseLines = 3
)

// A Cause tells failures apart.
type Cause struct {
	Key  string // equal for failures that differ only in times, addresses and the like
	Text string
}

var (
	stable    = lazy.Regexp(`^(?i:error|errno|code|status).*|/[a-z]+(?:\.[a-z]+)?$`)
	numbers   = lazy.Regexp(`-?\d+|"[^"]*"`)
	errorWord = lazy.Regexp(`(?i)error|fail|fatal|panic|exception|assert|denied|refused|not ok`)
	volatile  = lazy.Regexp(
		`(?i:error|errno|code|status)[ =:#]*\d+`, // matched so that normalize can keep it
		// Temporary paths.
		`(?:/var/folders|/private|/var/tmp|/dev/shm|(?:/[\w.-]+)*/(?:tmp|temp))/[^\s:'"]*`,
		`\b(?:tmp\.\w{6,}|go-build\d+)`,
		`==\d+==`, // a sanitizer's process id
		`\b0x[0-9a-fA-F]+\b`,
		`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`,
		`\b[0-9a-f]{7,}\b`, // hashes
		`\b\d{4}[-/]\d\d[-/]\d\d`,
		`\d\d?:\d\d:\d\d(?:[.,]\d+)?`,
		`\b(?:\d+(?:\.\d+)? ?(?:ns|µs|us|ms|s|m|h|secs?|seconds?))+\b`,
		`(?i:goroutine|thread|pid|process|port|round|attempt|seed)[ =:#]*\d+`,
		`\d+\.\d+`,
		`\d{4,}`, // process ids, ports and timestamps; shorter numbers may be codes
	)
)

// normalize masks the parts of a line that vary between rounds, such as times and addresses.
// Error codes stay, and so does the plain name at the end of a temporary path.
func normalize(line string) string {
	return volatile().ReplaceAllStringFunc(line, func(part string) string { return "#" + stable().FindString(part) })
}

// maskValues is normalize that also masks all numbers and quoted values. It is for messages that their
// source position already tells apart.
func maskValues(line string) string { return numbers().ReplaceAllString(normalize(line), "#") }

func clip(line string) string {
	if line = strings.TrimSpace(line); len(line) > maxLine {
		return line[:maxLine] + "..."
	}
	return strings.Clone(line)
}

func causeOf(f event.Failure) Cause {
	headline, _, _ := strings.Cut(f.Message, "\n")
	cause := Cause{Key: string(f.Kind) + " " + f.Pos.String() + " ", Text: clip(headline)}
	var detail Cause
	switch {
	case (f.Kind == event.KindStatus || f.Kind == event.KindCrash) && f.Command != nil:
		exit, _, _ := strings.Cut(cause.Text, ": ") // the rest of a crash's message may hold addresses
		cause.Key += exit
		detail = outputCause(f.Command.Stdout, f.Command.Stderr)
	case f.Kind == event.KindTimeout:
		cause.Key += cause.Text // its output so far varies
	default:
		cause.Key += maskValues(cause.Text)
		if i := slices.IndexFunc(f.Diff, func(line event.DiffLine) bool { return line.Op == event.Got }); i >= 0 {
			got := clip(f.Diff[i].Text)
			detail = Cause{Key: maskValues(got), Text: "got " + got}
		}
	}
	if f.Pos.Line > 0 {
		cause.Text = f.Pos.String() + ": " + cause.Text
	}
	if detail.Text != "" && !strings.Contains(cause.Text, "got ") {
		cause.Text += ": " + detail.Text
	}
	cause.Key += "\n" + detail.Key
	return cause
}

// outputCause finds why a command failed. It prefers the reports of Go's tests and runtime, then the
// last error lines or last lines of stderr, then those of stdout.
func outputCause(stdout, stderr string) Cause {
	out, errs := linesOf(stdout), linesOf(stderr)
	if cause, ok := goCause(slices.Concat(out, errs)); ok {
		return cause
	}
	isPlain := func(line string) bool { return !errorWord().MatchString(line) }
	errorLines := func(lines []string) []string { return slices.DeleteFunc(slices.Clone(lines), isPlain) }
	for _, details := range [][]string{errorLines(errs), errs, errorLines(out), out} {
		if len(details) == 0 {
			continue
		}
		var keys []string
		for _, line := range slices.Backward(details) {
			if key := normalize(line); !slices.Contains(keys, key) {
				if keys = append(keys, key); len(keys) == maxCauseLines {
					break
				}
			}
		}
		return Cause{Key: strings.Join(keys, "\n"), Text: details[len(details)-1]}
	}
	return Cause{}
}

// linesOf returns the lines near either end of text that are not blank, clipped.
func linesOf(text string) (lines []string) {
	if len(text) > 2*maxScanned {
		text = text[:maxScanned] + "\n" + text[len(text)-maxScanned:]
	}
	for line := range strings.Lines(text) {
		if line = clip(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
