package littlecheck

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/pyre"
)

const (
	// space is the regular expression for what a line may start and end with.
	space = `\s*`
	// maxTries is how many places are tried for a check's literals before the whole
	// check is compiled, which bounds the time on a line that repeats them.
	maxTries = 64
)

// A pattern is a check with {{...}} in it, as literals and the regular expressions
// for the gaps round them. Checks that differ only in their literals, as most
// do, thereby share what is compiled.
type pattern struct {
	literals []string // none is empty
	gaps     []string // one more than the literals
}

// joined is one regular expression for the gaps from first to last, and what is between them.
func (p *pattern) joined(first, last int) string {
	var source strings.Builder
	for i := first; i < last; i++ {
		source.WriteString(p.gaps[i] + regexp.QuoteMeta(p.literals[i]))
	}
	return source.String() + p.gaps[last]
}

// whole is the regular expression that defines what p matches.
func (p *pattern) whole() string { return p.joined(0, len(p.literals)) }

// mergeGaps merges the gaps up to head into the first, and those from tail into the last, so that no gap depends on the
// text outside it.
func (p *pattern) mergeGaps(head, tail int) {
	switch last := len(p.literals); {
	case head >= tail:
		p.literals, p.gaps = nil, []string{p.whole()}
	case head > 0 || tail < last:
		p.gaps[head], p.gaps[tail] = p.joined(0, head), p.joined(tail, last)
		p.literals, p.gaps = p.literals[head:tail], p.gaps[head:tail+1]
	}
}

// A matcher compares checks with lines.
type matcher struct {
	cache match.Cache[*pyre.Regexp]
	work  int   // counts comparisons, and more for what is slower
	err   error // why a comparison had no answer
}

// The work of matching and of compiling a regular expression, in comparisons.
const matchWork, compileWork = 4, 200

func (m *matcher) parsed(source string) (*pyre.Regexp, error) {
	return m.cache.Get(source, func(source string) (*pyre.Regexp, error) {
		m.work += compileWork
		return pyre.Parse(source)
	})
}

// pattern parses the text of a check. It returns nil for one that is all literal.
func (m *matcher) pattern(text string) (*pattern, error) {
	if !strings.Contains(text, "{{") {
		return nil, nil
	}
	p := &pattern{gaps: append(make([]string, 0, 3), space)}
	head, tail := 0, math.MaxInt // the last gap that looks behind, and the first that looks ahead
	var grouped bool
	for text != "" {
		literal, rest, _ := strings.Cut(text, "{{")
		source, rest, closed := strings.Cut(rest, "}}")
		if !closed {
			literal = text
		}
		if text = rest; literal != "" {
			p.literals, p.gaps = append(p.literals, literal), append(p.gaps, "")
		}
		if !closed {
			break
		}
		// It must be valid alone, so that it cannot close the group that it is put in.
		group := "(?:" + source + ")"
		re, err := m.parsed(source)
		if err == nil && strings.HasPrefix(source, "(?") {
			_, err = m.parsed(group) // refuses flags for the whole pattern
		}
		if err != nil {
			return nil, fmt.Errorf("{{%s}} is not a valid regular expression: %w", source, err)
		}
		p.gaps[len(p.literals)] += group
		if re.Needs&pyre.Before != 0 {
			head = len(p.literals)
		}
		if re.Needs&pyre.After != 0 {
			tail = min(tail, len(p.literals))
		}
		grouped = grouped || re.Needs&pyre.Groups != 0
	}
	p.gaps[len(p.literals)] += space
	if grouped {
		if _, err := m.parsed(p.whole()); err != nil {
			return nil, fmt.Errorf("the regular expressions are not valid together: %w", err)
		}
		tail = 0 // groups are numbered through the whole check
	}
	p.mergeGaps(head, min(tail, len(p.literals)))
	return p, nil
}

// matches reports whether line, with its newline, is what c wants.
func (m *matcher) matches(c *directive, line string) bool {
	m.work += 1 + len(line)/256
	p := c.pattern
	if p == nil {
		rest, ok := strings.CutPrefix(trimStart(line), c.text)
		return ok && isBlank(rest)
	}
	rest := line
	for _, literal := range p.literals {
		var found bool
		if _, rest, found = strings.Cut(rest, literal); !found {
			return false
		}
	}
	tries := maxTries
	return m.matchesFrom(p, 0, line, &tries) || tries == 0 && m.fullMatch(p.whole(), line)
}

// matchesFrom matches rest against p from gap i on. Once tries reaches 0, false means "unknown".
func (m *matcher) matchesFrom(p *pattern, i int, rest string, tries *int) bool {
	if i == len(p.literals) {
		return m.fullMatch(p.gaps[i], rest)
	}
	for at := 0; *tries > 0; at++ {
		next := strings.Index(rest[at:], p.literals[i])
		if next < 0 {
			break
		}
		at += next
		*tries--
		if m.fullMatch(p.gaps[i], rest[:at]) && m.matchesFrom(p, i+1, rest[at+len(p.literals[i]):], tries) {
			return true
		}
	}
	return false
}

// fullMatch reports whether the whole of text matches a regular expression.
func (m *matcher) fullMatch(source, text string) (matched bool) {
	if source == space || m.err != nil {
		return m.err == nil && isBlank(text)
	}
	m.work += matchWork + len(text)/4
	var re *pyre.Regexp
	if re, m.err = m.parsed(source); m.err == nil {
		matched, m.err = re.FullMatch(text)
	}
	return matched
}
