package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// fileFlag declares a flag that names a report's file.
func fileFlag(flags *pflag.FlagSet, path *string, name, usage string) {
	flags.Func(name, usage, func(value string) error {
		if value == "" || strings.HasPrefix(value, "-") {
			return errors.New("want the name of a file")
		}
		*path = value
		return nil
	})
}

// A reportFile is a file that a report goes to. After reserve, it no longer holds an earlier run's report.
type reportFile struct {
	path       string
	flag, noun string // the flag that names it, and what messages call such a report
	reporter   func(io.Writer, report.TextOptions) event.Reporter
	recognises func(head string) bool // whether a file that starts so is such a report
}

// reserve checks that the path is writable before any case runs. It writes a placeholder report, which
// remains if the run is killed.
func (f reportFile) reserve() error {
	if isStream(f.path) {
		return nil
	}
	return f.writeError("the run did not finish")
}

// writeError writes a report that holds only an error.
func (f reportFile) writeError(message string) error {
	if err := reportNoCases(event.Notice{Text: message}, f.open(report.TextOptions{})); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// writeRefusal writes why the run did not start, if the command has the file's flag and a file is named.
func (f reportFile) writeRefusal(flags *pflag.FlagSet, why error) error {
	if !flags.Changed(f.flag) { // parsing stops at a bad flag, which may come first
		f.path = cmp.Or(fileArgument(f.flag, os.Args[1:]), f.path)
	}
	if f.path == "" || flags.Lookup(f.flag) == nil {
		return nil
	}
	return f.writeError(why.Error())
}

// fileArgument returns the file that the last use of flag in args names, or "".
func fileArgument(flag string, args []string) (path string) {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if name == "--"+flag && !strings.HasPrefix(value, "-") {
			path = value
		}
	}
	return path
}

// open returns a reporter that puts the report in place when the run ends.
func (f reportFile) open(o report.TextOptions) event.Reporter {
	var text strings.Builder
	reporter := f.reporter(&text, o)
	return event.ReporterFunc(func(e event.Event) error {
		err := reporter.Report(e)
		if _, last := e.(event.RunEnd); !last || err != nil {
			return err
		}
		if isStream(f.path) {
			return writeStream(f.path, text.String())
		}
		if !f.mayReplace() {
			return fmt.Errorf("%s exists and is not %s; name another file, or delete this one", f.path, f.noun)
		}
		return fsutil.Replace(f.path, text.String())
	})
}

// maxReportHead bounds the search for what marks a file as a report.
const maxReportHead = 1 << 20

// mayReplace reports whether the file is missing, empty or a report of this kind. It protects the
// file in "--junit pom.xml", and in "--html tests/a.star", where the report's name was forgotten.
func (f reportFile) mayReplace() bool {
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() {
		return true // writing says what is wrong, if anything
	}
	head, err := fsutil.ReadHead(f.path, maxReportHead)
	if err != nil {
		return false
	}
	text := strings.TrimSpace(strings.TrimPrefix(head, "\uFEFF"))
	if text == "" {
		return len(head) < maxReportHead
	}
	return f.recognises(text)
}

// isStream reports whether path is to be written once, and cannot be replaced:
// a pipe, a device, or the file that this process's own output goes to.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 || ownStream(path) != nil)
}

// ownStream returns the standard stream that path names, or nil. In a worker,
// descriptor 2 and os.Stderr are different files.
func ownStream(path string) *os.File {
	named, _ := os.Stat(path)
	if device, _ := os.Stat("/dev/stdout"); os.SameFile(named, device) {
		return os.Stdout
	} else if device, _ := os.Stat("/dev/stderr"); os.SameFile(named, device) {
		return os.Stderr
	}
	return nil
}

// pipeWriteTimeout bounds the wait for the reader of a pipe.
const pipeWriteTimeout = 10 * time.Second

func writeStream(path, text string) (err error) {
	file := ownStream(path)
	if file == nil {
		// Without O_NONBLOCK, a pipe that nobody reads would hang the run.
		if file, err = os.OpenFile(path, os.O_WRONLY|sys.NonBlocking, 0); err != nil {
			return err
		}
		defer file.Close()
		_ = file.SetWriteDeadline(time.Now().Add(pipeWriteTimeout)) // a device may have none
	}
	_, err = file.WriteString(text)
	return err
}

// reportNoCases gives reporters a run that consists of one notice.
func reportNoCases(why event.Notice, reporters ...event.Reporter) (err error) {
	for _, e := range []event.Event{event.RunStart{Time: time.Now()}, why, event.RunEnd{}} {
		for _, reporter := range reporters {
			err = errors.Join(err, reporter.Report(e))
		}
	}
	return err
}
