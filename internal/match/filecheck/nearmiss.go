package filecheck

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// noteNearMiss looks at the word at an offset of line, which is no directive.
func (p *parser) noteNearMiss(line string, at, number int) error {
	if len(p.NearMisses) == maxProblems {
		return nil
	}
	end := at + leading(line[at:], isWord)
	word, rest := line[at:end], line[end:]
	leads := !strings.ContainsFunc(line[:at], func(r rune) bool { return r < 0x80 && isName(byte(r)) })
	if !leads && !strings.HasPrefix(rest, ":") {
		return nil
	}
	for _, prefix := range p.prefixes {
		if prefix.isComment {
			continue
		}
		if advice := p.adviceFor(prefix.text, word, rest, leads); advice != "" {
			if !p.options.Pedantic && p.isForOtherRun(word) {
				break
			}
			miss := p.problem(event.KindError, number, span{at, end},
				"%s is not a directive here, so it checks nothing; %s", word, advice)
			if p.options.Pedantic {
				return miss
			}
			p.NearMisses = append(p.NearMisses, miss)
			break
		}
	}
	return nil
}

var prefixFlag = lazy.Regexp(`-check-prefix(?:es)?[=\s\\"']+([\w,-]+)`)

// runPrefixes returns the prefixes that the RUN lines of source give to FileCheck.
func runPrefixes(source string) map[string]bool {
	var commands strings.Builder
	for line := range strings.Lines(source) {
		if _, command, ok := strings.Cut(line, "RUN:"); ok {
			commands.WriteString(command)
		}
	}
	named := map[string]bool{}
	for i, call := range strings.Split(commands.String(), "FileCheck") {
		flags := prefixFlag().FindAllStringSubmatch(call, -1)
		if i > 0 && flags == nil {
			named["CHECK"] = true
		}
		for _, flag := range flags {
			for name := range strings.SplitSeq(flag[1], ",") {
				named[name] = true
			}
		}
	}
	return named
}

// isForOtherRun reports whether word is a directive of a prefix that the file's
// RUN lines name and this run does not have.
func (p *parser) isForOtherRun(word string) bool {
	if p.others == nil {
		p.others = runPrefixes(p.source)
		for _, prefix := range p.prefixes {
			delete(p.others, prefix.text)
		}
	}
	counted, _, _ := strings.Cut(word, "-COUNT-")
	return p.others[counted] || slices.ContainsFunc(suffixes(), func(suffix string) bool {
		return p.others[strings.TrimSuffix(word, "-"+suffix)]
	})
}

// adviceFor says how word could be made a directive of prefix, or returns "" if it
// seems not to be meant as one. Files often hold the directives of other runs,
// such as CHECK-ARM: and CHECK2:, and source code such as CHECK(x).
func (p *parser) adviceFor(prefix, word, rest string, leads bool) string {
	meant := intended(prefix, word, p.options.Pedantic)
	colon := strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, "::")
	switch {
	case meant == word && strings.HasPrefix(rest, "{"):
		return "the only modifier is {LITERAL}, and a colon follows it"
	case meant == word && (rest == "" || isBlank(rest[0]) || rest[0] == ';'):
		if word != prefix || p.options.Pedantic || strings.HasPrefix(trimBlanks(rest), ":") {
			return "a colon must follow it at once"
		}
	case !colon && !strings.HasPrefix(rest, "{LITERAL}:"):
	case meant != "" && meant != word && (leads || strings.HasPrefix(word, prefix)):
		return "did you mean " + meant + "?"
	case p.options.Pedantic && strings.HasPrefix(word, prefix):
		return "the suffixes are -" + strings.Join(suffixes(), ", -") + " and -COUNT-n"
	}
	return ""
}

// intended returns the directive of prefix that word is or is close to, or "".
func intended(prefix, word string, anyCase bool) string {
	upper := strings.ToUpper(word)
	tail, ok := strings.CutPrefix(word, prefix)
	if !ok {
		head, suffix, suffixed := strings.Cut(word, "-")
		if suffixed && !slices.Contains(suffixes(), strings.ToUpper(suffix)) || !suffixed && !anyCase && word != upper {
			return ""
		}
		// Short prefixes are close to each other by design.
		if len(prefix) < 5 || suggest.Nearest(head, []string{prefix}) == "" || strings.ContainsAny(head, "0123456789") {
			return ""
		}
		tail = suffix
	}
	if ok && tail != "" && isDigit(tail[0]) {
		return ""
	}
	if tail = strings.ToUpper(strings.TrimLeft(tail, "-_")); tail == "" {
		return prefix
	}
	name := strings.TrimRight(tail, "-_0123456789")
	if name == "COUNT" || suggest.Nearest(name, []string{"COUNT"}) != "" {
		if count := strings.TrimLeft(tail[len(name):], "-_"); count != "" {
			return prefix + "-COUNT-" + count
		}
		return prefix + "-COUNT-n"
	}
	if !slices.Contains(suffixes(), tail) {
		if tail = suggest.Nearest(tail, suffixes()); tail == "" {
			return ""
		}
	}
	return prefix + "-" + tail
}
