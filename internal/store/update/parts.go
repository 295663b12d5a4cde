package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/digest"
)

// A Part is the bytes from Start up to End of a file.
type Part struct{ Start, End int }

// ProposePart records that a case wants c.New in place of a part of the file,
// whose whole content was c.Old. A case that is content with the part proposes it
// as it is. The parts of one file are written together.
func (l *Ledger) ProposePart(c Claim, part Part) {
	e := entry{caseID: c.Case, path: c.Path, part: part, isPart: true}
	e.old, e.new = digest.Of(c.Old[part.Start:part.End]), digest.Of(c.New)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[e] = struct{}{}
	if e.proposes() {
		l.values[e.new], l.sources[c.Path] = c.New, c.Old
	}
}

// joinParts returns what is to be written: whole files as they are, and one file
// for the parts of each path that are not refused.
func (l *Ledger) joinParts(files []*file) (whole []*file) {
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
			p, q := a.entries[0].part, b.entries[0].part
			return cmp.Or(p.Start-q.Start, p.End-q.End)
		})
		first := f.parts[0].entries[0]
		source, done := l.sources[first.path], 0
		var content strings.Builder
		for _, p := range f.parts {
			e := p.entries[0]
			if e.part.Start < done || l.sources[e.path] != source { // read twice, through links, and changed between
				f.refusal = errChanged.Error()
				break
			}
			content.WriteString(source[done:e.part.Start] + l.values[e.new])
			done = e.part.End
		}
		content.WriteString(source[done:])
		e := entry{path: first.path, old: digest.Of(source), oldSize: len(source), new: digest.Of(content.String())}
		f.entries, l.values[e.new] = []entry{e}, content.String()
	}
	return whole
}
