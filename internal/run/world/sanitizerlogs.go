package world

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxLogBytes is how much of a sanitizer's log is searched for a report.
const maxLogBytes = 4 << 20

// A sanitizerLog is where the sanitizers of one command write: in files whose names start with path and tag.
// Cases that run at once may share a log_path, so only the tag tells whose a file is.
type sanitizerLog struct {
	path, tag string
	command   string
	pos       event.Position
}

// tagSanitizerLogs returns env with a tag at the end of each log_path, for judgeSanitizerLogs.
func (w *World) tagSanitizerLogs(env environment, cmd Command) environment {
	for _, name := range sanitizerVariables {
		if cmd.AllowCrash || cmd.AsCaller || !strings.Contains(env[name], "log_path=") {
			continue
		}
		env = maps.Clone(env)
		env[name] = editOptions(env[name], func(key, path string) string {
			if key != "log_path" {
				return path
			}
			log := sanitizerLog{path: path, tag: "." + rand.Text()[:12], command: cmd.shown(), pos: w.pos}
			if !filepath.IsAbs(path) {
				log.path = cmd.Dir + "/" + path
			}
			w.sanitizerLogs = append(w.sanitizerLogs, log)
			return path + log.tag
		})
	}
	return env
}

// judgeSanitizerLogs takes the tags out of the logs' names, and returns a failure for each command that has a report.
func (w *World) judgeSanitizerLogs() (errs []error) {
	listings := map[string][]string{}
	for _, log := range w.sanitizerLogs {
		dir, stem := filepath.Split(log.path)
		if _, listed := listings[dir]; !listed {
			listings[dir] = fsutil.Names(dir)
		}
		reported := false
		for _, name := range listings[dir] {
			suffix, isOwn := strings.CutPrefix(name, stem+log.tag)
			if !isOwn {
				continue
			}
			file := dir + name
			if os.Link(file, log.path+suffix) == nil && os.Remove(file) == nil { // a rename could replace an older log
				file = log.path + suffix
			}
			text, _ := fsutil.ReadHead(file, maxLogBytes) // one that has gone holds no report
			if report, found := crash.Find(0, text); found && !reported {
				errs, reported = append(errs, w.loggedCrash(log, report, file)), true
			}
		}
	}
	return errs
}

func (w *World) loggedCrash(log sanitizerLog, report crash.Report, file string) *event.Failure {
	f := &event.Failure{Kind: event.KindCrash, Pos: log.pos, Message: "the command crashed with " + report.String()}
	if last := w.lastCommand(); last != nil && last.Text == log.command {
		f.Command = last
	} else {
		f.Notes = noteIf("command", log.command)
	}
	if strings.TrimSpace(report.Text) != report.Headline {
		f.Notes = append(f.Notes, event.Note{Label: "report", Text: report.Text})
	}
	f.Notes = append(f.Notes, event.Note{Label: "log", Text: file})
	if w.runsStarlark() {
		f.Notes = append(f.Notes, phrase.Hint("if the crash is meant, add allow_crash = True"))
	}
	return f
}
