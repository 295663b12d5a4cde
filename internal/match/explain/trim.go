package explain

import "github.com/starcheck/starcheck/event"

const (
	maxLines = 60 // about one tall screen
	maxHunk  = 40 // the most rows for one hunk when others follow it
	minHunk  = 6  // with less room than this, a hunk is not begun
)

// trim cuts rows down to about maxLines, and puts Elided lines in place of the rest. Where a run of Want lines
// and the Got lines after it do not fit, the start of both is kept. The input is not changed.
func trim(all event.Diff) event.Diff {
	if len(all) <= maxLines+Context+1 {
		return all
	}
	var out event.Diff
	for len(all) > 0 {
		if !differs(all[0]) {
			out, all = keep(out, all[0]), all[1:]
			continue
		}
		room := maxLines - len(out)
		if room < minHunk {
			break
		}
		n := leading(all, differs)
		hunk, rest := all[:n], all[n:]
		if len(rest) > Context+1 {
			room = min(room, maxHunk)
		}
		out, all = keepHunk(out, hunk, room), rest
		if maxLines-len(out) < minHunk+2*Context+1 {
			n = min(leading(all, isSame), Context)
			out, all = append(out, all[:n]...), all[n:]
			break
		}
	}
	for _, l := range all {
		out = elide(out, l)
	}
	return out
}

// keepHunk appends a run of differences in about room lines, shared between its two sides.
func keepHunk(out, hunk event.Diff, room int) event.Diff {
	if len(hunk) > room {
		room -= 2 // the Elided lines
	}
	wants := leading(hunk, func(l event.DiffLine) bool { return l.Op != event.Got })
	wantRoom := min(wants, max(room/2, room-(len(hunk)-wants)))
	for i, l := range hunk {
		if i < wantRoom || i >= wants && i-wants < room-wantRoom {
			out = keep(out, l)
		} else {
			out = elide(out, l)
		}
	}
	return out
}

// keep appends l, merging adjacent Elided lines.
func keep(out event.Diff, l event.DiffLine) event.Diff {
	last := len(out) - 1
	if l.Op != event.Elided || last < 0 || out[last].Op != event.Elided {
		return append(out, l)
	}
	out[last].Count += l.Count
	out[last].Differing += l.Differing
	return out
}

// elide counts l in the Elided line at the end of out, adding one if need be.
func elide(out event.Diff, l event.DiffLine) event.Diff {
	if l.Op != event.Elided {
		l = elided(l.Op, 1)
	}
	return keep(out, l)
}

// elided returns the Elided line that stands for count lines with op.
func elided(op event.Op, count int) event.DiffLine {
	if op == event.Same {
		return event.DiffLine{Op: event.Elided, Count: count}
	}
	return event.DiffLine{Op: event.Elided, Count: count, Differing: count}
}

func isSame(l event.DiffLine) bool { return l.Op == event.Same }

// differs reports whether l is a difference, or stands for nothing but differences.
func differs(l event.DiffLine) bool {
	if l.Op == event.Elided {
		return l.Count > 0 && l.Differing == l.Count
	}
	return l.Op != event.Same
}

// leading counts the lines at the start of d for which ok holds.
func leading(d event.Diff, ok func(event.DiffLine) bool) int {
	for i, l := range d {
		if !ok(l) {
			return i
		}
	}
	return len(d)
}
