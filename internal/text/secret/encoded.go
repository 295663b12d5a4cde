package secret

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// inBase64 returns how value appears inside a longer base64 text, such as an Authorization
// header: for each of its three alignments, the characters that depend on value alone.
func inBase64(value string) (forms []string) {
	for lead := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, lead), value...))
		forms = append(forms, encoded[(lead*8+5)/6:(lead+len(value))*8/6])
	}
	return forms
}

// hexLine matches a line in which tree() shows part of a binary file.
var hexLine = lazy.Regexp(`(?m)^ *x ([0-9a-f]+)$`)

// inTree returns the name of a variable whose value is in the binary files of a tree, or "".
func (set Set) inTree(text string) string {
	if len(set) == 0 || !strings.Contains(text, "  x ") {
		return ""
	}
	var content []byte
	for _, m := range hexLine().FindAllStringSubmatch(text, -1) {
		content, _ = hex.AppendDecode(content, []byte(m[1])) // an odd digit is no byte
	}
	return set.inText(string(content))
}

func maskHex(text string) string { return hexLine().ReplaceAllString(text, "  x "+stars) }

// maskDiff masks the lines of a diff. It searches each side as a whole, since a secret in a tree may span lines.
func (set Set) maskDiff(diff event.Diff) event.Diff {
	var before, after strings.Builder
	for _, line := range diff {
		if line.Op != event.Got {
			before.WriteString(line.Text + "\n")
		}
		if line.Op != event.Want {
			after.WriteString(line.Text + "\n")
		}
	}
	hidden := set.inTree(before.String()+after.String()) != ""
	masked := mapped(diff, func(line event.DiffLine) event.DiffLine {
		if line.Text = set.Mask(line.Text); hidden {
			line.Text = maskHex(line.Text)
		}
		return line
	})
	if set.inUnwrapped(after.String()) != "" {
		set.maskWrapped(masked)
	}
	return masked
}

// maskWrapped hides a secret that runs from one line of the output into the next.
func (set Set) maskWrapped(diff event.Diff) {
	var output []*event.DiffLine
	var texts []string
	for i := range diff {
		if diff[i].Op != event.Want && !strings.Contains(diff[i].Text, "\n") {
			output, texts = append(output, &diff[i]), append(texts, diff[i].Text)
		}
	}
	for i, text := range strings.Split(set.maskUnwrapped(strings.Join(texts, "\n")), "\n")[:len(output)] {
		output[i].Text = text
	}
}
