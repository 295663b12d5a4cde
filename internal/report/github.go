package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
)

const (
	maxAnnotations  = 50 // the report has the rest
	annotationBytes = 4000
)

// The runner of GitHub Actions obeys a line that starts with commandMark, after
// any space, or that holds oldCommandMark anywhere.
const (
	commandMark    = "::"
	oldCommandMark = "##["
)

// NewGitHub returns the text report for a job of GitHub Actions. It annotates
// failures at their places, and nothing else in it can act as a workflow command.
// Workspace is the real path of the repository; empty means the project root.
func NewGitHub(w io.Writer, o TextOptions, workspace string) event.Reporter {
	return &github{ledger: newLedger(o), text: NewText(Defuse(w), o), w: w, workspace: workspace}
}

type github struct {
	ledger
	text        *Text
	w           io.Writer
	workspace   string
	annotations []string
}

func (g *github) Report(e event.Event) error {
	g.follow(e)
	var err error
	switch e := e.(type) {
	case event.BuildEnd:
		if e.Failure != nil {
			g.keep(&slot{entry: g.annotation("error", e.Failure.Pos, "the build failed", g.build(e))})
		}
	case event.CaseEnd:
		g.endCase(e)
	case event.Notice:
		if !e.Warning {
			g.keep(&slot{entry: g.annotation("error", event.Position{}, "starcheck", g.notice(e))})
		}
	case event.RunEnd:
		err = g.annotate()
	}
	return cmp.Or(g.text.Report(e), err)
}

func (g *github) endCase(e event.CaseEnd) {
	s, a := g.finish(e.Case)
	switch {
	case len(g.annotations) == maxAnnotations:
	case needsRecap(e.Verdict):
		_, account, _ := strings.Cut(g.recap(e, a), "\n") // the title stands for its first line
		s.entry = g.annotation("error", g.placeOf(chiefFailure(e), e.Case), e.ID, account)
	case e.Flaky && len(e.Retried) > 0:
		s.entry = g.annotation("warning", g.placeOf(e.Retried[0], e.Case), "flaky: "+e.ID, g.account(e.Retried[0]))
	}
	g.drain(false, g.keep)
}

func (g *github) keep(s *slot) {
	if len(g.annotations) < maxAnnotations {
		g.annotations = append(g.annotations, s.entry)
	}
}

// annotate writes the annotations between the list of cases and the recaps.
func (g *github) annotate() error {
	g.drain(true, g.keep)
	if len(g.annotations) == 0 {
		return nil
	}
	g.text.mu.Lock()
	defer g.text.mu.Unlock()
	g.text.release(true)
	g.text.out.flush("")
	_, err := io.WriteString(g.w, strings.Join(g.annotations, ""))
	return err
}

// placeOf is where f is, or the case's file if that is not in the repository.
func (g *github) placeOf(f event.Failure, c event.Case) event.Position {
	if g.inRepository(f.Pos.File) == "" {
		return event.Position{File: c.File}
	}
	return f.Pos
}

// inRepository gives a file's path from the workspace, or "" if it is not there.
func (g *github) inRepository(file string) string {
	if file == "" || strings.HasPrefix(file, "<") || strings.HasPrefix(file, "@") && strings.Contains(file, "//") {
		return "" // built in
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(g.root, file)
	}
	rel, err := filepath.Rel(cmp.Or(g.workspace, g.root), file)
	if err != nil || !filepath.IsLocal(rel) {
		return ""
	}
	return filepath.ToSlash(rel)
}

func (g *github) annotation(level string, pos event.Position, title, account string) string {
	place := ""
	if file := g.inRepository(pos.File); file != "" {
		place = "file=" + commandProperty(short(file)) + ","
		if pos.Line > 0 {
			place += fmt.Sprintf("line=%d,", pos.Line)
		}
		if pos.Line > 0 && pos.Col > 0 {
			place += fmt.Sprintf("col=%d,", pos.Col)
		}
	}
	message := commandData(strings.TrimSuffix(firstLines(account, annotationBytes), "\n"))
	return "::" + level + " " + place + "title=" + commandProperty(short(title)) + "::" + message + "\n"
}

// commandData encodes escaped text as a command's message.
func commandData(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(defuse(s), "%", "%25"), "\n", "%0A")
}

func commandProperty(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(commandData(s), ":", "%3A"), ",", "%2C")
}

// Defuse returns a writer that passes on writes of whole lines, with no workflow
// command of GitHub Actions in them.
func Defuse(w io.Writer) io.Writer { return defuser{w} }

type defuser struct{ w io.Writer }

func (d defuser) Write(p []byte) (int, error) {
	if _, err := io.WriteString(d.w, defuse(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// defuse spells one character of each workflow command's mark as an escape.
func defuse(lines string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(lines, oldCommandMark, `##\x5b`)) {
		if strings.HasPrefix(strings.TrimLeftFunc(line, unicode.IsSpace), commandMark) {
			line = strings.Replace(line, commandMark, `\x3a:`, 1)
		}
		b.WriteString(line)
	}
	return b.String()
}
