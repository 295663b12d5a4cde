package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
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
	return &github{formatter: plainFormatter(o), text: NewText(defuser{w}, o), w: w, workspace: workspace}
}

type github struct {
	*formatter
	cases       queue[string] // each case's annotation, or ""
	text        *Text
	w           io.Writer
	workspace   string
	annotations []string
}

func (g *github) Report(e event.Event) error {
	log := g.cases.Track(e)
	var err error
	switch e := e.(type) {
	case event.RunStart:
		g.root = e.Root
	case event.BuildEnd:
		if e.Failure != nil {
			g.keep(g.annotation("error", e.Failure.Pos, "the build failed", g.build(e)))
		}
	case event.CaseEnd:
		g.cases.put(e.ID, g.caseAnnotation(e, log))
		g.cases.drain(false, g.keep)
	case event.Notice:
		if !e.Warning {
			g.keep(g.annotation("error", event.Position{}, "starcheck", g.notice(e)))
		}
	case event.RunEnd:
		err = g.annotate()
	}
	return cmp.Or(g.text.Report(e), err)
}

func (g *github) caseAnnotation(e event.CaseEnd, log *CaseLog) string {
	switch {
	case len(g.annotations) == maxAnnotations:
	case needsRecap(e.Verdict):
		_, details, _ := strings.Cut(g.recap(e, log), "\n") // the title stands for its first line
		return g.annotation("error", g.placeOf(primaryFailure(e), e.Case), e.ID, details)
	case e.Flaky && len(e.Retried) > 0:
		return g.annotation("warning", g.placeOf(e.Retried[0], e.Case), "flaky: "+e.ID, g.details(e.Retried[0]))
	}
	return ""
}

func (g *github) keep(annotation string) {
	if annotation != "" && len(g.annotations) < maxAnnotations {
		g.annotations = append(g.annotations, annotation)
	}
}

// annotate writes the annotations between the list of cases and the recaps.
func (g *github) annotate() error {
	g.cases.drain(true, g.keep)
	if len(g.annotations) == 0 {
		return nil
	}
	g.text.out.lock()
	defer g.text.out.unlock()
	g.text.cases.drain(true, g.text.show)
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
	if file == "" || isBuiltIn(file) {
		return ""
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

func (g *github) annotation(level string, pos event.Position, title, details string) string {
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
	message := commandData(strings.TrimSuffix(firstLines(details, annotationBytes), "\n"))
	return "::" + level + " " + place + "title=" + commandProperty(short(title)) + "::" + message + "\n"
}

// commandData encodes escaped text as a command's message.
func commandData(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(defuse(s), "%", "%25"), "\n", "%0A")
}

func commandProperty(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(commandData(s), ":", "%3A"), ",", "%2C")
}

// OnGitHub reports whether this process is part of a job of GitHub Actions.
func OnGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// Quoting wraps a stream for whole lines that may quote a program's output. On GitHub Actions, it keeps
// that output from being read as workflow commands.
func Quoting(w io.Writer) io.Writer {
	if OnGitHub() {
		return defuser{w}
	}
	return w
}

// A defuser passes on writes of whole lines, with no workflow command in them.
type defuser struct{ w io.Writer }

func (d defuser) Write(p []byte) (int, error) {
	if _, err := io.WriteString(d.w, defuse(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// defuse escapes one character of each workflow command's prefix, so that the runner ignores it.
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
