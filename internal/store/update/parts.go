package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/digest"
)

// joinParts returns the files to write: whole files as they are, and for each path one file into
// which its parts are spliced. Refused parts keep their text. A file is refused if its parts
// overlap or were read from different contents, as when it changed between reads through two links.
func (b *Batch) joinParts(files []*file) (whole []*file) {
	joined := map[string]*file{}
	for _, f := range files {
		switch {
		case !f.entries[0].isPart:
			whole = append(whole, f)
		case f.refusal != "":
		case joined[f.path] == nil:
			joined[f.path] = &file{path: f.path, parts: []*file{f}}
			whole = append(whole, joined[f.path])
		default:
			joined[f.path].parts = append(joined[f.path].parts, f)
		}
	}
	for _, f := range joined {
		slices.SortFunc(f.parts, func(a, b *file) int {
			p, q := a.entries[0].Part, b.entries[0].Part
			return cmp.Or(p.Start-q.Start, p.End-q.End)
		})
		first := f.parts[0].entries[0]
		source, done := b.sources[first.Path], 0
		var content strings.Builder
		for _, p := range f.parts {
			e := p.entries[0]
			if e.Part.Start < done || b.sources[e.Path] != source {
				f.refusal = errChanged.Error()
				break
			}
			content.WriteString(source[done:e.Part.Start] + b.values[e.new])
			done = e.Part.End
		}
		content.WriteString(source[done:])
		e := entry{Place: Place{Path: first.Path}, old: digest.Of(source), oldSize: len(source),
			new: digest.Of(content.String())}
		f.entries, b.values[e.new] = []entry{e}, content.String()
	}
	return whole
}
