package world

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// A Handover is a shell's directory and environment as a world took them over.
type Handover struct {
	session *Session
	dir     string
	env     environment
	stray   string
}

// HandOver gives w the shell's current directory and exported variables. It reports no step.
// If the shell has ended, w stays as it is.
func (s *Session) HandOver(w *World) (*Handover, error) {
	file := s.driver.Stem + ".place"
	defer os.Remove(file)
	r, err := s.runUnreported(w, `{ \printf '%s\000' "$PWD"; /usr/bin/env -0; } >|`+shell.Quote(file))
	h := &Handover{session: s, stray: r.Stdout}
	if err != nil || r.Exited {
		return h, err
	}
	text, err := fsutil.ReadFile(file, proc.MaxOutput)
	if err != nil || r.Status != 0 {
		return h, &event.Failure{
			Kind: event.KindError, Message: "cannot read the shell's environment", Command: &r.Command,
		}
	}
	entries := strings.Split(text, "\x00")
	if dir, err := w.Resolve(entries[0]); err == nil {
		w.cwd = dir
	}
	w.env = environment{}
	for _, entry := range entries[1:] {
		name, value, ok := strings.Cut(entry, "=")
		if ok && !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) { // each shell sets its own
			w.env[name] = value
		}
	}
	h.dir, h.env = w.cwd, maps.Clone(w.env)
	return h, nil
}

// Return makes the changes in the shell that w's directory and environment have had since.
// stray is what the shell's background jobs have written meanwhile.
func (h *Handover) Return(w *World) (stray string, err error) {
	var changes []string
	if w.cwd != h.dir {
		changes = append(changes, `\cd `+shell.Quote(w.cwd))
	}
	for _, name := range slices.Sorted(maps.Keys(w.env)) {
		if old, had := h.env[name]; !had || old != w.env[name] {
			changes = append(changes, `\export `+shell.Quote(name+"="+w.env[name]))
		}
	}
	for name := range h.env {
		if _, kept := w.env[name]; !kept {
			changes = append(changes, `\unset `+shell.Quote(name))
		}
	}
	if len(changes) == 0 {
		return h.stray, nil
	}
	r, err := h.session.runUnreported(w, strings.Join(changes, " && "))
	if err == nil && r.Status != 0 {
		err = &event.Failure{
			Kind: event.KindError, Message: "the shell cannot take the new directory or variables", Command: &r.Command,
		}
	}
	return h.stray + r.Stdout, err
}

// runUnreported runs text of starcheck's own, untraced. It does nothing in a shell that has ended.
func (s *Session) runUnreported(w *World, text string) (SessionResult, error) {
	script, err := s.driver.Prepare(text, false)
	if err != nil {
		return SessionResult{}, err
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if err := Cause(w.ctx); err != nil || s.ended != nil || s.process.Exited() {
		return SessionResult{Exited: true}, err
	}
	defer func(options string) { s.options = options }(s.options)
	return s.exchange(w, s.text, s.driver.Command(script, "", false), SessionCommand{})
}
