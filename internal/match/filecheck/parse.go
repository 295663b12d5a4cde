package filecheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
)

type kind uint8

const (
	noDirective kind = iota
	plain
	next
	same
	not
	dag
	label
	empty
	comment
)

// suffixes returns the names of the kinds from next to empty, in that order.
func suffixes() []string { return []string{"NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"} }

// A directive is one CHECK line. Its fields are small, since a file may have very many.
type directive struct {
	text    string   // from its prefix to the end of its pattern
	pattern *pattern // nil if the pattern is plain text
	line    int32    // 0 for an implicit NOT
	column  int32    // where text starts in its line
	body    int32    // where the pattern starts in text
	count   int32
	kind    kind
}

func (d *directive) name() string {
	name, _, _ := strings.Cut(d.text, ":")
	return name
}

func (d *directive) wanted() string { return d.text[d.body:] }

// A parser holds what earlier directives mean for later ones.
type parser struct {
	*File
	prefixes  []prefix // the longest first
	numbers   map[string]*number
	isText    map[string]bool // the string variables
	fragments map[string]*fragment
	others    map[string]bool // the prefixes of the file's other runs, once they are needed
	anchored  bool            // some directive has given NEXT, SAME and EMPTY a match to follow
}

type prefix struct {
	text            string
	isComment, used bool
}

// Parse reads a check file. Its error is a *Problem, whose notes list any near misses.
func Parse(source string, o Options) (*File, error) {
	p := &parser{
		File:    &File{options: o, source: source, defined: newVariables()},
		numbers: map[string]*number{}, isText: map[string]bool{}, fragments: map[string]*fragment{},
	}
	for _, step := range []func() error{
		p.readPrefixes, p.readDefines, p.readImplicitNots, p.readLines, p.requirePrefixes,
	} {
		err := step()
		if err == nil {
			continue
		}
		problem, ok := errors.AsType[*Problem](err)
		if !ok {
			problem = &Problem{Kind: event.KindError, Message: err.Error()}
		}
		for _, miss := range p.NearMisses {
			problem.Notes = append(problem.Notes, event.Note{
				Label: "line " + strconv.Itoa(miss.Line), Text: miss.Message,
			})
		}
		return nil, problem
	}
	return p.File, nil
}

func (p *parser) readPrefixes() error {
	checks, comments := p.options.CheckPrefixes, p.options.CommentPrefixes
	if len(checks) == 0 {
		checks = []string{"CHECK"}
	}
	if len(comments) == 0 {
		comments = []string{"COM", "RUN"}
	}
	all := slices.Concat(checks, comments)
	for i, text := range all {
		switch {
		case text == "" || leading(text, isWord) < len(text):
			return fmt.Errorf("the prefix %q must be made of letters, digits, - and _", text)
		case slices.Index(all, text) < i:
			return fmt.Errorf("%s occurs twice among the check and comment prefixes", text)
		}
		p.prefixes = append(p.prefixes, prefix{text: text, isComment: i >= len(checks)})
	}
	slices.SortStableFunc(p.prefixes, func(a, b prefix) int { return cmp.Compare(len(b.text), len(a.text)) })
	return nil
}

func (p *parser) requirePrefixes() error {
	var unused []string
	for _, prefix := range p.prefixes {
		if !prefix.isComment && !prefix.used {
			unused = append(unused, prefix.text+":")
		}
	}
	switch {
	case len(p.implicit) > 0 && len(p.options.CheckPrefixes) == 0:
	case len(p.directives) == 0:
		return fmt.Errorf("found no directive with the prefix %s", strings.Join(unused, " or "))
	case len(unused) > 0 && !p.options.AllowUnusedPrefixes:
		return fmt.Errorf("found no directive with the prefix %s (--allow-unused-prefixes allows that)",
			strings.Join(unused, " or "))
	}
	return nil
}

func (p *parser) readImplicitNots() error {
	const lead = "--implicit-check-not:"
	for _, text := range p.options.ImplicitNots {
		d := directive{text: lead + text, body: int32(len(lead)), kind: not, count: 1}
		if err := p.readPattern(&d, false); err != nil {
			return fmt.Errorf("--implicit-check-not=%s: %s", text, err.Error())
		}
		p.implicit = append(p.implicit, d)
	}
	return nil
}

func (p *parser) readLines() error {
	text := canonical(p.source, p.options.StrictWhitespace)
	if len(text) >= 1<<31 {
		return errors.New("the check file is past the limit of 2 GiB")
	}
	most := 0
	for _, prefix := range p.prefixes {
		if !prefix.isComment {
			most += strings.Count(text, prefix.text)
		}
	}
	p.directives = make([]directive, 0, min(most, strings.Count(text, "\n")+1))
	for number := 1; text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if err := p.readLine(line, number); err != nil {
			return err
		}
	}
	return nil
}

// readLine reads the directives and near misses of a line. It goes word by word, since a prefix counts only at the
// start of one.
func (p *parser) readLine(line string, number int) error {
	for at := 0; at < len(line); {
		if !isWord(line[at]) {
			at++
			continue
		}
		d := directive{line: int32(number), column: int32(at), count: 1}
		literal, err := p.readHead(&d, line[at:])
		if err == nil && d.kind == noDirective {
			err = p.noteNearMiss(line, at, number)
			at += leading(line[at:], isWord)
		} else if err == nil {
			at += len(d.text)
			err = p.add(d, literal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readHead fills in d if text starts with a directive, which runs to the end of
// text or to a carriage return.
func (p *parser) readHead(d *directive, text string) (literal bool, err error) {
	i := slices.IndexFunc(p.prefixes, func(prefix prefix) bool { return strings.HasPrefix(text, prefix.text) })
	if i < 0 {
		return false, nil
	}
	prefix := &p.prefixes[i]
	rest := text[len(prefix.text):]
	refuse := func(format string, args ...any) error {
		word := text[:leading(text, isWord)]
		at := span{int(d.column), int(d.column) + len(word)}
		return p.problem(event.KindError, int(d.line), at, "%s: %s", word, fmt.Sprintf(format, args...))
	}

	kind, underscore := plain, strings.HasPrefix(rest, "_")
	switch {
	case prefix.isComment && !strings.HasPrefix(rest, ":"):
		return false, nil
	case prefix.isComment:
		kind = comment
	case consume(&rest, "-") || consume(&rest, "_"):
		if kind, d.count, err = readSuffix(&rest); err != nil {
			return false, refuse("%v", err)
		}
	}
	literal, ok := readModifiers(&rest)
	if !ok || kind == noDirective {
		return false, nil
	}
	if underscore {
		return false, refuse("a directive's suffix follows -, not _")
	}
	if !p.keepsEdges() {
		rest = trimBlanks(rest)
	}
	d.kind, d.body, prefix.used = kind, int32(len(text)-len(rest)), true
	d.text, _, _ = strings.Cut(text, "\r")
	return literal, nil
}

// keepsEdges reports whether whitespace at the ends of a pattern is part of it.
func (p *parser) keepsEdges() bool { return p.options.StrictWhitespace && p.options.MatchFullLines }

func readSuffix(rest *string) (kind, int32, error) {
	if consume(rest, "COUNT-") {
		digits := leading(*rest, isDigit)
		count, err := strconv.ParseInt((*rest)[:digits], 10, 32)
		if *rest = (*rest)[digits:]; err != nil || count == 0 || *rest == "" || (*rest)[0] != ':' && (*rest)[0] != '{' {
			return noDirective, 0, errors.New("COUNT- needs a number from 1 to 2147483647, and then a colon")
		}
		return plain, int32(count), nil
	}
	for i, suffix := range suffixes() {
		if !consume(rest, suffix) {
			continue
		}
		for _, other := range []string{"DAG", "NEXT", "SAME", "EMPTY"} {
			if suffix == "NOT" && strings.HasPrefix(*rest, "-"+other+":") ||
				suffix == other && strings.HasPrefix(*rest, "-NOT:") {
				return noDirective, 0, errors.New("NOT cannot be combined with " + other)
			}
		}
		return next + kind(i), 1, nil
	}
	return noDirective, 0, nil
}

// readModifiers reads up to and including the colon.
func readModifiers(rest *string) (literal, ok bool) {
	if !consume(rest, "{") {
		return false, consume(rest, ":")
	}
	for more := true; more; more = consume(rest, ",") {
		if *rest = trimBlanks(*rest); !consume(rest, "LITERAL") {
			return false, false
		}
		*rest = trimBlanks(*rest)
	}
	return true, consume(rest, "}:")
}

func (p *parser) add(d directive, literal bool) error {
	if d.kind == comment {
		return nil
	}
	if err := p.readPattern(&d, literal); err != nil {
		return err
	}
	switch d.kind {
	case next, same, empty:
		if !p.anchored {
			return p.problemAt(event.KindError, &d,
				"has no match to follow; it needs a plain or LABEL directive before it")
		}
	case label:
		if d.pattern != nil && d.pattern.hasVariable() {
			return p.problemAt(event.KindError, &d, "cannot define or use a variable")
		}
	}
	p.anchored = p.anchored || d.kind != not && d.kind != dag
	p.directives = append(p.directives, d)
	return nil
}

// problemAt makes a problem whose message starts with the name of d, and which
// points at its pattern if it has one.
func (f *File) problemAt(kind event.Kind, d *directive, format string, args ...any) *Problem {
	at := span{int(d.column), int(d.column) + len(d.text)}
	if d.wanted() != "" {
		at.start += int(d.body)
	}
	return f.problem(kind, int(d.line), at, "%s: %s", d.name(), fmt.Sprintf(format, args...))
}
