package report

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/starcheck/starcheck/internal/text/visible"
)

const (
	// minShared is how many columns two lines must have in common before their difference is hard to find.
	minShared = 16
	// maxCaretRows bounds the rows of carets in one diff.
	maxCaretRows = 8
)

// carets returns the row that marks where line differs from other, or "" if that is plain to see.
// Where the differing parts are equally long, it marks only the characters that differ.
func carets(line, other visible.Contrasted) string {
	if line.Differing == "" {
		return ""
	}
	var marks strings.Builder
	own, others := characters(line.Differing), characters(other.Differing)
	for i, char := range own {
		mark := "^"
		if len(own) == len(others) && char == others[i] {
			mark = " "
		}
		marks.WriteString(strings.Repeat(mark, uniseg.StringWidth(char)))
	}
	marked := strings.Count(marks.String(), "^")
	shared := min(uniseg.StringWidth(line.String())-marked, uniseg.StringWidth(other.String()))
	if marked == 0 || shared < max(minShared, marked) {
		return ""
	}
	return strings.Repeat(" ", uniseg.StringWidth(line.Before)) + marks.String()
}

func characters(text string) (all []string) {
	for g := uniseg.NewGraphemes(text); g.Next(); {
		all = append(all, g.Str())
	}
	return all
}

// counterparts returns the lines to contrast a wanted and an actual line with. Each is the other line,
// but with the places that stand for a {{pattern}} made equal, so that only literal text differs.
// If all literal text is there, a pattern is at fault, and the lines are returned as they are.
func counterparts(want, got string) (forWant, forGot string) {
	var likeWant, likeGot strings.Builder
	w, g := want, got
	// An expectation's indentation is not usually the output's.
	if trimmedW, trimmedG := strings.TrimLeft(w, " \t"), strings.TrimLeft(g, " \t"); trimmedW != trimmedG {
		likeWant.WriteString(w[:len(w)-len(trimmedW)])
		likeGot.WriteString(g[:len(g)-len(trimmedG)])
		w, g = trimmedW, trimmedG
	}
	for {
		text, pattern, rest := cutPattern(w)
		if pattern == "" {
			break
		}
		next, _, _ := cutPattern(rest)
		start := textLength(g, text)
		end := start + patternLength(g[start:], pattern, next, rest == "")
		likeWant.WriteString(g[:start] + pattern)
		likeGot.WriteString(text + g[start:end])
		w, g = rest, g[end:]
	}
	if forWant, forGot = likeWant.String()+g, likeGot.String()+w; forWant == want || forGot == got {
		return got, want
	}
	return forWant, forGot
}

// cutPattern splits a wanted line round its first {{pattern}}.
func cutPattern(line string) (text, pattern, rest string) {
	text, after, _ := strings.Cut(line, "{{")
	inside, rest, closed := strings.Cut(after, "}}")
	if !closed {
		return line, "", ""
	}
	tail := strings.TrimLeft(rest, "}") // as in {{\d{2}}}
	if !strings.Contains(inside, "{") {
		tail = rest
	}
	return text, line[len(text) : len(line)-len(tail)], tail
}

// textLength guesses how much of line stands for the text before a pattern: all up to the
// longest end of that text which occurs, or else as much as the text has.
func textLength(line, text string) int {
	for n := min(len(text), minShared); n > 1 && !strings.HasPrefix(line, text); n-- {
		if at := strings.Index(line, text[len(text)-n:]); at >= 0 {
			return at + n
		}
	}
	return min(len(text), len(line))
}

// patternLength guesses how much of text a pattern stands for: all up to the longest start of next that occurs.
func patternLength(text, pattern, next string, isLast bool) int {
	switch {
	case strings.HasPrefix(text, pattern): // as {{WORK}} in a golden file
		return len(pattern)
	case isLast:
		return len(text)
	}
	for n := min(len(next), minShared); n > 0; n-- {
		if at := strings.Index(text, next[:n]); at >= 0 {
			return at
		}
	}
	return 0
}
