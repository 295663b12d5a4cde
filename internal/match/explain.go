package match

import (
	"fmt"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const lacksLine = "lacks an expected line"

func (m *matcher) explainExact(pairs explain.Alignment) *Mismatch {
	hunks := m.hunks(pairs)
	if len(hunks) == 0 { // only if aligning was cut short
		return &Mismatch{Message: "does not match", Index: -1}
	}
	h, n := hunks[0], m.out.len()
	i, j := h.Wants.From, h.Lines.From
	mismatch := &Mismatch{Index: -1, Diff: m.rows().Hunks(hunks, n)}
	if len(m.wants) > 0 {
		mismatch.Index = int(m.wants[min(i, len(m.wants)-1)].index)
	}
	switch {
	case i == h.Wants.To:
		mismatch.Message = fmt.Sprintf("has an unexpected line %d", m.out.number(j))
		if i < len(m.wants) {
			mismatch.Message += ", before this one"
		} else if i > 0 {
			mismatch.Message += ", after this one"
		}
		for later := i; later < len(pairs); later++ {
			if pairs[later] == explain.Unpaired && m.test(&m.wants[later], j) {
				mismatch.Notes = phrase.Hints(
					"this line is expected later; if the order does not matter, use mode = %q", Unordered)
				break
			}
		}
		return mismatch
	case j < h.Lines.To:
		mismatch.Message = fmt.Sprintf("line %d does not match", m.out.number(j))
		mismatch.Notes = m.hintDifference(&m.wants[i], j)
	case m.gapBefore(i):
		mismatch.Message = m.unlessEmpty(lacksLine)
	case j == n:
		mismatch.Message = m.unlessEmpty(fmt.Sprintf("ends before the expected line %d", i+1))
	default:
		mismatch.Message = fmt.Sprintf("%s before line %d", lacksLine, m.out.number(j))
	}
	if len(mismatch.Notes) == 0 {
		mismatch.Notes = m.hintElsewhere(&m.wants[i], j, pairs)
	}
	mismatch.Notes = append(mismatch.Notes, m.valueNotes(&m.wants[i])...)
	return mismatch
}

// hintElsewhere returns a hint about an unpaired line that w matches, if there is one.
func (m *matcher) hintElsewhere(w *wanted, here int, pairs explain.Alignment) []event.Note {
	next := 0
	for j := max(here-explain.Farthest, 0); ; j++ {
		if j = m.seek(w, j, min(here+explain.Farthest, m.out.len())); j < 0 {
			return nil
		}
		for next < len(pairs) && int(pairs[next]) < j {
			next++
		}
		switch {
		case next < len(pairs) && int(pairs[next]) == j:
		case j < here:
			return phrase.Hints("it occurs earlier, at line %d", m.out.number(j))
		default:
			return phrase.Hints("it occurs later, at line %d", m.out.number(j))
		}
	}
}

// explainOrdered reports the first expected line that the search could not place.
func (m *matcher) explainOrdered(deepest []int32) *Mismatch {
	i, from, n := len(deepest), m.replay(deepest), m.out.len()
	if i == 0 {
		return m.explainMissing(0)
	}
	w := &m.wants[i]
	mismatch := &Mismatch{
		Index: int(w.index), Message: fmt.Sprintf("%s after line %d", lacksLine, m.out.number(from-1)),
	}
	if m.Window > 0 && !w.gap {
		mismatch.Message = fmt.Sprintf("%s within %s of line %d", lacksLine, phrase.Count(m.Window, "line"),
			m.out.number(from-1))
	}
	mismatch.Diff = m.rowsBefore(i, from)
	if j := m.seek(w, from, n); j >= 0 {
		mismatch.Notes = phrase.Hints("it occurs at line %d, outside the window; that needs window = %d",
			m.out.number(j), j-from+1)
	} else if j := m.seek(w, 0, from); j >= 0 {
		mismatch.Notes = phrase.Hints("it occurs earlier, at line %d", m.out.number(j))
	} else if j := m.nearest(w, span{From: from, To: n}, nil); j >= 0 {
		mismatch.Diff, mismatch.Notes = m.rowsAround(span{From: i, To: i + 1}, j), m.hintDifference(w, j)
	}
	mismatch.Notes = append(mismatch.Notes, m.valueNotes(w)...)
	return mismatch
}

// explainMissing reports an expected line that no available line matches.
func (m *matcher) explainMissing(i int) *Mismatch {
	w, n := &m.wants[i], m.out.len()
	mismatch := &Mismatch{Index: int(w.index), Message: m.unlessEmpty(lacksLine), Diff: m.rowsBefore(i, 0)}
	if m.partial {
		mismatch.Message = m.unlessEmpty("does not contain the expected text")
	}
	if j := m.seek(w, 0, n); j >= 0 {
		mismatch.Notes = phrase.Hints("line %d matches, but another expected line needs it", m.out.number(j))
	} else if j := m.nearest(w, span{From: 0, To: n}, nil); j >= 0 {
		mismatch.Diff, mismatch.Notes = m.rowsAround(span{From: i, To: i + 1}, j), m.hintDifference(w, j)
	}
	mismatch.Notes = append(mismatch.Notes, m.valueNotes(w)...)
	return mismatch
}

func (m *matcher) explainPresent(i, j int) *Mismatch {
	w := &m.wants[i]
	mismatch := &Mismatch{
		Index: int(w.index), Diff: m.rowsAround(span{}, j),
		Message: fmt.Sprintf("line %d has text that should be absent", m.out.number(j)),
	}
	if w.template != nil {
		s := m.bind(w.template)
		if line := m.lineFor(s, j); len(s.middle) > 0 {
			if bounds := m.run(w, s, line, 0, false); bounds != nil {
				mismatch.Notes = []event.Note{
					{Label: "found", Text: fmt.Sprintf("%q", shorten(line[bounds[0]:bounds[1]]))},
				}
			}
		}
	}
	mismatch.Notes = append(mismatch.Notes, m.valueNotes(w)...)
	return mismatch
}

func (m *matcher) explainFinalNewline() *Mismatch {
	last := m.out.len() - 1
	r := m.rows()
	r.ContextTo(last)
	r.Diff = append(r.Diff, event.DiffLine{Op: event.Want, Text: m.out.line(last), NoNewline: !m.wants[last].newline})
	r.Got(last, last+1)
	mismatch := &Mismatch{Index: int(m.wants[last].index), Diff: r.Diff, Message: "lacks the final newline"}
	if !m.wants[last].newline {
		mismatch.Message = "ends in a newline, and the expectation does not"
	}
	return mismatch
}

// explain shows what is left over on both sides.
func (p *pairing) explain() *Mismatch {
	n := p.out.len()
	r := p.rows()
	near := -1
	mismatch := &Mismatch{Index: int(p.wants[len(p.wants)-1].index)}
	if len(p.missing) > 0 {
		i := p.missing[0]
		w := &p.wants[i]
		mismatch.Index, mismatch.Message = int(w.index), p.unlessEmpty(lacksLine)
		if len(p.missing) > 1 {
			mismatch.Message = p.unlessEmpty("lacks " + phrase.Count(len(p.missing), "expected line"))
		}
		if near = p.nearest(w, span{From: 0, To: n}, p.taken); near >= 0 {
			mismatch.Notes = p.hintDifference(w, near)
		}
		if j := p.seek(w, 0, n); j >= 0 && mismatch.Notes == nil {
			mismatch.Notes = phrase.Hints("line %d matches, but another expected line needs it", p.out.number(j))
		}
		mismatch.Notes = append(mismatch.Notes, p.valueNotes(w)...)
	}

	// The missing lines go before the line most like the first of them, else the first line left over.
	at := near
	if at < 0 && !p.hasGap {
		at = slices.Index(p.taken, false)
	}
	if at < 0 {
		at = n
	}
	for j := 0; j <= n; j++ {
		if j == at {
			r.ContextTo(j)
			for _, i := range p.missing {
				r.Want(i, i+1)
			}
		}
		if j < n && (j == near || !p.hasGap && !p.taken[j]) {
			r.ContextTo(j)
			r.Got(j, j+1)
		}
	}
	if len(p.missing) == 0 {
		mismatch.Message = fmt.Sprintf("has an unexpected line %d", p.out.number(at))
	}
	mismatch.Diff = r.Finish(n)
	return mismatch
}

// unlessEmpty returns message, or a plainer one if the output has no lines.
func (m *matcher) unlessEmpty(message string) string {
	switch {
	case m.out.text == "":
		return "is empty"
	case m.out.len() == 0:
		return "has only blank lines"
	}
	return message
}

// sampleLines is how much is shown of an output in which nothing resembles the expected line.
const sampleLines = 10

func (m *matcher) rows() *explain.Rows {
	return &explain.Rows{
		Expected: func(i int) event.DiffLine {
			return event.DiffLine{Text: m.wants[i].text, NoNewline: m.Strict && m.Mode == Exact && !m.wants[i].newline}
		},
		Actual: func(j int) event.DiffLine {
			return event.DiffLine{Text: m.out.line(j), Line: m.out.number(j), NoNewline: m.out.unterminated(j)}
		},
	}
}

// rowsAround shows line j in its context, set against the expected lines in wants.
func (m *matcher) rowsAround(wants span, j int) event.Diff {
	return m.rows().Hunks([]explain.Hunk{{Wants: wants, Lines: span{From: j, To: j + 1}}}, m.out.len())
}

// rowsBefore shows expected line i as missing before line j, followed by a sample of the output.
func (m *matcher) rowsBefore(i, j int) event.Diff {
	r := m.rows()
	r.ContextTo(j)
	r.Want(i, i+1)
	r.Same(j, m.out.len(), sampleLines, 0)
	return r.Diff
}
