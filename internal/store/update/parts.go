package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/digest"
)

// joinParts returns the files to write: whole files as they are, and for each path one file into
// which its parts are spliced. Refused parts keep their text. A file is refused if its parts
// overlap or were read from different contents.
func joinParts(files []*file) (whole []*file) {
	joined := map[string]*file{}
	for _, f := range files {
		switch {
		case f.value.Part == nil:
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
			return cmp.Or(a.value.Part.Start-b.value.Part.Start, a.value.Part.End-b.value.Part.End)
		})
		source, done := f.parts[0].value.Old, 0
		var content strings.Builder
		for _, part := range f.parts {
			v := part.value
			if v.Part.Start < done || v.Old != source {
				f.refusal = errChanged.Error()
				break
			}
			content.WriteString(source[done:v.Part.Start] + v.New)
			done = v.Part.End
		}
		f.value = Value{Old: source, New: content.String() + source[done:]}
		f.entries = []entry{{old: digest.Of(source)}}
	}
	return whole
}
