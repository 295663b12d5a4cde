package cli

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A junitFile is a reporter that puts a JUnit report in place when the run ends.
type junitFile struct {
	path     string
	xml      strings.Builder
	reporter event.Reporter
}

func newJUnitFile(path string, o report.TextOptions) *junitFile {
	f := &junitFile{path: path}
	f.reporter = report.NewJUnit(&f.xml, o)
	return f
}

func (f *junitFile) Report(e event.Event) error {
	err := f.reporter.Report(e)
	if _, last := e.(event.RunEnd); !last || err != nil {
		return err
	}
	if isStream(f.path) {
		return writeStream(f.path, f.xml.String())
	}
	if !mayHoldJUnit(f.path) {
		return fmt.Errorf("%s exists and is not a JUnit report; name another file, or delete this one", f.path)
	}
	return fsutil.Replace(f.path, f.xml.String())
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
	named, err := os.Stat(path)
	is := func(device string) bool {
		info, deviceErr := os.Stat(device)
		return err == nil && deviceErr == nil && os.SameFile(named, info)
	}
	switch {
	case is("/dev/stdout"):
		return os.Stdout
	case is("/dev/stderr"):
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

// maxXMLProlog bounds the search for a file's root element.
const maxXMLProlog = 1 << 20

// mayHoldJUnit reports whether path is missing, empty or a JUnit report. It protects the
// file in "--junit pom.xml", and in "--junit tests/a.star", where the report's name was forgotten.
func mayHoldJUnit(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return true // writing says what is wrong, if anything
	}
	head, err := fsutil.ReadHead(path, maxXMLProlog)
	if err != nil {
		return false
	}
	text := strings.TrimSpace(strings.TrimPrefix(head, "\uFEFF"))
	if text == "" {
		return len(head) < maxXMLProlog
	}
	root := rootElement(text)
	return root == "testsuites" || root == "testsuite"
}

// rootElement returns the name of the element that text starts with, or "" if it is not XML.
func rootElement(text string) string {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The names that matter are ASCII, whatever encoding is declared.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return ""
			}
		}
	}
}

// writeJUnitError leaves a report whose only case is an error.
func writeJUnitError(path, message string) error {
	if err := reportNoCases(event.Notice{Text: message}, newJUnitFile(path, report.TextOptions{})); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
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
