package testscript

import (
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// prepare gives the world testscript's environment and the archive's files.
func (s *state) prepare() error {
	work := s.w.Dirs()["WORK"]
	vars := map[string]string{
		"HOME": "/no-home", "TMPDIR": work + "/.tmp", "GOTRACEBACK": "system",
		"devnull": os.DevNull, "exe": "", "/": "/", ":": ":", "$": "$",
	}
	goVars, err := s.toolchain.variables(s.w)
	if err != nil {
		return err
	} else if goVars != nil {
		maps.Copy(vars, goVars)
		vars["GOPATH"] = work + "/.gopath"
	}
	s.w.ReplaceDefaults(vars, "LANG", "LC_CTYPE", "TERM", "TZ", "USER")
	if err := os.Mkdir(vars["TMPDIR"], 0o777); err != nil {
		return format.FileError(s.file.Name, err.Error())
	}
	for i := range s.archive.sections {
		section := &s.archive.sections[i]
		if err := s.extract(section); err != nil {
			s.at = format.Span{File: s.file.Name, Line: section.line, Source: section.marker, To: len(section.marker)}
			return s.locate(err)
		}
	}
	return nil
}

// extract writes a section's file. It need not check for links, since nothing has run in $WORK yet.
func (s *state) extract(section *section) error {
	work, path := s.w.Dirs()["WORK"], s.pathOf(section)
	if path == work || !fsutil.Within(work, path) {
		return fmt.Errorf("%s is not a file in $WORK, where an archive's files must stay", section.name)
	}
	if strings.HasPrefix(path, work+"/.gomodproxy/") {
		return fmt.Errorf("%s: serving modules from .gomodproxy is not supported; use a replace line in go.mod",
			section.name)
	}
	err := fsutil.WriteFileAll(path, s.archive.content(section), 0o644)
	if err == nil && s.w.Updating() {
		err = fsutil.MarkUnread(path)
	}
	return s.fileError(err)
}

// pathOf is where a section's file goes. In its name, only $WORK has a value.
func (s *state) pathOf(section *section) string {
	work := s.w.Dirs()["WORK"]
	name := os.Expand(section.name, func(name string) string { return map[string]string{"WORK": work}[name] })
	return fsutil.Abs(work, name)
}
