package proc

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

// killDescendants kills and reaps children, and then the ones that those leave,
// until none remains. It is for a subreaper that runs no commands, and all of
// whose children come from the run.
func killDescendants() {
	for start := time.Now(); time.Since(start) < killTimeout; time.Sleep(time.Millisecond) {
		if some, _ := supervisor.PeekChildren(); !some {
			return
		}
		children := scanChildren()
		for _, pid := range children {
			signalChild(pid, syscall.SIGKILL)
		}
		for _, pid := range children {
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) // or in the next round
		}
	}
}

// undo does the clean-up that a journal shows to be outstanding.
func undo(file *os.File) (err error) {
	dirs, modeChanges := outstanding(file)
	for _, change := range modeChanges {
		restoreTerminal(change)
	}
	for _, dir := range dirs {
		err = errors.Join(err, dir.Remove())
	}
	return err
}

// outstanding reads a journal: the directories that remain, by path, and the changes to the terminal.
func outstanding(file *os.File) (dirs map[string]*TempDir, modeChanges []string) {
	dirs = map[string]*TempDir{}
	for line := range strings.SplitAfterSeq(string(readFromStart(file)), "\x00") {
		line, whole := strings.CutSuffix(line, "\x00")
		if !whole || line == "" { // half a path is some other directory's
			continue
		}
		switch text := line[1:]; line[0] {
		case madeDir:
			dirs[text] = &TempDir{Path: text}
		case keptEntry:
			if dir := dirs[filepath.Dir(text)]; dir != nil {
				dir.Keep(text)
			}
		case removedDir:
			delete(dirs, text)
		case rawTerminal:
			modeChanges = append(modeChanges, text)
		}
	}
	return dirs, modeChanges
}

// restoreTerminal leaves alone modes that someone, such as the user's shell, has set since.
func restoreTerminal(text string) {
	var change modeChange
	now, err := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err == nil && json.Unmarshal([]byte(text), &change) == nil && *now == change.To {
		_ = unix.IoctlSetTermios(unix.Stdin, setTermios, &change.From) // it fails only if the terminal is gone
	}
}
