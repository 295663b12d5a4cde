package world

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// explainFailures adds what the world knows of the failures' causes. Each hint is given once.
func (w *World) explainFailures(failures []event.Failure) {
	given := map[string]bool{}
	for i := range failures {
		f := &failures[i]
		f.Notes = slices.Clone(f.Notes)
		for _, note := range f.Notes { // a round may have given one
			given[note.Text] = true
		}
		if done := cmp.Or(f.Command, w.lastCommand()); f.Kind != event.KindNew {
			notes := slices.Concat(w.crashNotes(f), w.strayNotes(f), w.missingFileNotes(f))
			for _, hint := range []string{
				w.homeHint(f, done), w.rootHint(f, done), w.longLineHint(), w.withheldHint(f),
				w.misspeltVariableHint(f), w.unmovedPathHint(f, done), w.echoHint(f), encodingHint(f),
			} {
				notes = append(notes, phrase.Hint(hint))
			}
			for _, note := range notes {
				if note.Text != "" && !given[note.Text] {
					f.Notes, given[note.Text] = append(f.Notes, note), true
				}
			}
		}
		w.shortenSources(f)
	}
	w.hintAtConfinement(failures)
	for i := range failures {
		w.showScreen(&failures[i])
		if failures[i].Kind == event.KindTimeout { // the notes on background programs came late
			slices.SortStableFunc(failures[i].Notes, hintsLast)
		}
	}
}

// hintsLast orders notes so that advice follows the evidence.
func hintsLast(a, b event.Note) int {
	rank := map[string]int{phrase.Hint("").Label: 1}
	return rank[a.Label] - rank[b.Label]
}

// A homeTool keeps what it needs in the user's home, so it fails or is slow in a case's empty one.
type homeTool struct {
	what  string
	signs []string    // in the output, or in the processes of a time-out
	dirs  [][2]string // each variable, and its default below the home
	more  string      // what else the fix takes
}

func homeTools() []homeTool {
	goCache := ".cache/go-build"
	if runtime.GOOS == "darwin" {
		goCache = "Library/Caches/go-build"
	}
	return []homeTool{{
		what:  "rustup's toolchains",
		signs: []string{"rustup could not choose a version", "no default toolchain", "no override and no default"},
		dirs:  [][2]string{{"RUSTUP_HOME", ".rustup"}, {"CARGO_HOME", ".cargo"}},
	}, {
		what:  "asdf's tools",
		signs: []string{"Perhaps you have to reshim", "No version is set for", "No preset version installed"},
		dirs:  [][2]string{{"ASDF_DATA_DIR", ".asdf"}},
		more:  ", and copy .tool-versions into the case",
	}, {
		what:  "pyenv's versions",
		signs: []string{"pyenv: version `", "pyenv: no such command", ": command not found\n\nThe `"},
		dirs:  [][2]string{{"PYENV_ROOT", ".pyenv"}},
	}, {
		what:  "Go's caches",
		signs: []string{"go: downloading ", "module lookup disabled by GOPROXY", "  compile -o ", "  compile ..."},
		dirs:  [][2]string{{"GOCACHE", goCache}, {"GOMODCACHE", "go/pkg/mod"}},
	}}
}

// homeHint names the settings for a tool that has missed the caller's home, if the case lacks them.
func (w *World) homeHint(f *event.Failure, done *event.Command) string {
	var evidence []string
	if done != nil && (done.Status != 0 || done.Stopped != "") {
		evidence = []string{done.Stderr, errorOutput(*done)}
	}
	for _, note := range f.Notes {
		evidence = append(evidence, note.Text)
	}
	home, _ := w.host.callerVariable("HOME")
	for _, tool := range homeTools() {
		if w.env["HOME"] == home || !containsAny(evidence, tool.signs) {
			continue
		}
		var settings []string
		for _, dir := range tool.dirs {
			name, path := dir[0], "$CALLER_HOME/"+dir[1]
			own, _ := w.host.callerVariable(name)
			if own != "" && own != filepath.Join(home, dir[1]) {
				path = own
			}
			if w.env[name] == "" && fsutil.IsDir(cmp.Or(own, filepath.Join(home, dir[1]))) {
				settings = append(settings, fmt.Sprintf("%q: %q", name, path))
			}
		}
		if len(settings) > 0 {
			return fmt.Sprintf("a case's own $HOME lacks %s; in starcheck.star, add suite(env = {%s})%s",
				tool.what, strings.Join(settings, ", "), tool.more)
		}
	}
	return ""
}

func containsAny(texts, parts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	})
}

// rootHint explains a command that succeeded against expectation, because permissions do not bind root.
func (w *World) rootHint(f *event.Failure, done *event.Command) string {
	if os.Geteuid() != 0 || done == nil || done.Status != 0 || done.Stopped != "" {
		return ""
	}
	expectsDenial := f.Kind == event.KindCheck && readsAsDenial(f.Source+fmt.Sprint(f.Diff))
	if f.Kind != event.KindStatus && !expectsDenial {
		return ""
	}
	path := w.findFile(func(_ string, entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.Mode()&0o600 != 0o600
	})
	if path == "" {
		return ""
	}
	return fmt.Sprintf(`the permissions of %s do not stop root; run as another user, `+
		`or begin with: if run("id -u").stdout == "0\n": skip("root")`, path)
}

// maxTypedLine is how much of a line a terminal keeps, unless it is in raw mode.
const maxTypedLine = 4095

// typedLine follows the length of the line being typed on a terminal that is not in raw mode.
// It returns the new length, and notes in t a line that the terminal cuts.
func (t *streamTable) typedLine(length int, text string) int {
	for _, c := range []byte(text) {
		if length++; c == '\n' || c == '\r' || c == '\x04' {
			length = 0
		} else if length > maxTypedLine {
			t.cutLine.Store(true)
		}
	}
	return length
}

func (w *World) longLineHint() string {
	if !w.streams.cutLine.Load() {
		return ""
	}
	return `a terminal keeps only 4,095 bytes of a typed line, and a longer one was typed; add pipe = ["stdin"]`
}

// withheldHint names a variable of the caller's that the failure's command mentions, and the case did not get.
func (w *World) withheldHint(f *event.Failure) string {
	if f.Command == nil || f.Kind != event.KindCheck && f.Kind != event.KindStatus {
		return ""
	}
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	given := w.host.caseEnv(w.dirs)
	for name := range strings.FieldsFuncSeq(f.Command.Text, isSeparator) {
		_, wasGiven := given[name]
		_, isSet := w.env[name]
		isOwn := strings.Contains(f.Command.Text, name+"=") || slices.Contains(setByShells, name)
		if len(name) < 2 || wasGiven || isSet || isOwn {
			continue
		} else if _, callerHas := w.host.callerVariable(name); callerHas {
			return "your $" + name + " does not reach cases; pass it with --env " + name +
				", or pass_env in starcheck.star"
		}
	}
	return ""
}

// setByShells are variables that a shell sets by itself.
var setByShells = []string{"PWD", "OLDPWD", "SHLVL", "SHELL", "HOSTNAME"}
