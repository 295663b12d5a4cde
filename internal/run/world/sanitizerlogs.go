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
	taken     map[string]bool // the files whose reports have been returned
}

// sanitizerLogs lists the logs of commands in the order of their start.
type sanitizerLogs []sanitizerLog

// tag returns env with each log_path made absolute and tagged, and adds those logs.
func (logs *sanitizerLogs) tag(env environment, cmd Command, pos event.Position) environment {
	for _, name := range sanitizerVariables {
		if cmd.AllowCrash || cmd.AsCaller || !strings.Contains(env[name], "log_path=") {
			continue
		}
		env = maps.Clone(env)
		env[name] = editOptions(env[name], func(key, path string) string {
			if key != "log_path" {
				return path
			}
			log := sanitizerLog{path: fsutil.From(cmd.Dir, path), command: cmd.shown(), pos: pos}
			log.tag, log.taken = "."+rand.Text()[:12], map[string]bool{}
			*logs = append(*logs, log)
			return log.path + log.tag
		})
	}
	return env
}

// A loggedReport is the first report in a command's logs.
type loggedReport struct {
	sanitizerLog
	crash.Report
	file string
}

// take returns the reports that it has not returned before, and takes the tag out of their files' names.
// With all, it does that for files without a report too, which no process may still be writing.
func (logs sanitizerLogs) take(all bool) (reports []loggedReport) {
	listings := map[string][]string{}
	for _, log := range logs {
		dir, stem := filepath.Split(log.path)
		if _, listed := listings[dir]; !listed {
			listings[dir] = fsutil.Names(dir)
		}
		reported := false
		for _, name := range listings[dir] {
			suffix, isOwn := strings.CutPrefix(name, stem+log.tag)
			if !isOwn || log.taken[name] {
				continue
			}
			file := dir + name
			text, _ := fsutil.ReadHead(file, maxLogBytes) // one that has gone holds no report
			report, found := crash.Find(0, text)
			// A rename could replace an older log.
			if (found || all) && os.Link(file, log.path+suffix) == nil && os.Remove(file) == nil {
				file = log.path + suffix
			}
			if log.taken[name] = found; found && !reported {
				reports, reported = append(reports, loggedReport{log, report, file}), true
			}
		}
	}
	return reports
}

// judgeSanitizerLogs returns a failure for each command that has a report which is not yet judged.
func (w *World) judgeSanitizerLogs() (errs []error) {
	for _, r := range w.sanitizerLogs.take(true) {
		errs = append(errs, w.loggedCrash(r))
	}
	return errs
}

// crashIn returns a failure of command, at the script's present place, if logs hold a report.
func (w *World) crashIn(logs sanitizerLogs, command string) error {
	reports := logs.take(false)
	if len(reports) == 0 {
		return nil
	}
	reports[0].command, reports[0].pos = command, w.pos
	return w.loggedCrash(reports[0])
}

func (w *World) loggedCrash(r loggedReport) *event.Failure {
	f := &event.Failure{Kind: event.KindCrash, Pos: r.pos, Message: "the command crashed with " + r.String()}
	if last := w.lastCommand(); last != nil && last.Text == r.command {
		f.Command = last
	} else {
		f.Notes = noteIf("command", r.command)
	}
	if strings.TrimSpace(r.Text) != r.Headline {
		f.Notes = append(f.Notes, event.Note{Label: "report", Text: r.Text})
	}
	f.Notes = append(f.Notes, event.Note{Label: "log", Text: r.file})
	if w.runsStarlark() {
		f.Notes = append(f.Notes, phrase.Hint("if the crash is meant, add allow_crash = True"))
	}
	return f
}
