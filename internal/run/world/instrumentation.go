package world

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// A pathUse says what an instrumented program does with a path among its settings.
type pathUse int

const (
	notAPath pathUse = iota
	readsFile
	writesFile // or several, whose names start with it
	writesDir
)

// coverageVariables are the caller's settings for coverage, which every case gets.
var coverageVariables = map[string]pathUse{
	"GOCOVERDIR":        writesDir,
	"LLVM_PROFILE_FILE": writesFile,
	"GCOV_PREFIX":       writesDir,
	"GCOV_PREFIX_STRIP": notAPath,
	"NODE_V8_COVERAGE":  writesDir,
}

// sanitizerVariables are the caller's lists of sanitizer options, which every case gets.
// Go's race detector is ThreadSanitizer, and reads its options in the same way.
var sanitizerVariables = []string{
	"ASAN_OPTIONS", "HWASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "GORACE",
}

var sanitizerPaths = map[string]pathUse{
	"log_path": writesFile, "coverage_dir": writesDir,
	"suppressions": readsFile, "include": readsFile, "include_if_exists": readsFile,
	"external_symbolizer_path": readsFile,
}

const optionSeparators = " ,:\t\r\n"

var sanitizerOption = lazy.Regexp(`\w+=(?:"[^"]*"|'[^']*'|[^` + optionSeparators + `]*)`)

// An outputDir is a directory in which a variable tells programs to write.
type outputDir struct{ variable, path string }

// instrumentation is the caller's settings for coverage and sanitizers. Their
// paths are absolute, since a case runs in another directory than the caller.
type instrumentation struct {
	env     environment
	outputs []outputDir
}

func (h *Host) findInstrumentation() instrumentation {
	in := instrumentation{env: environment{}}
	for name, use := range coverageVariables {
		if value, ok := h.callerVariable(name); ok {
			in.env[name] = in.absolute(name, value, use)
		}
	}
	for _, name := range sanitizerVariables {
		if options, ok := h.callerVariable(name); ok {
			in.env[name] = editOptions(options, func(key, value string) string {
				return in.absolute(name, value, sanitizerPaths[key])
			})
		}
	}
	return in
}

// editOptions returns a sanitizer's options, with each value as edit returns it. A log_path that names a stream stays.
func editOptions(options string, edit func(key, value string) string) string {
	return sanitizerOption().ReplaceAllStringFunc(options, func(option string) string {
		key, value, _ := strings.Cut(option, "=")
		value = strings.Trim(value, `"'`)
		if key == "log_path" && (value == "stdout" || value == "stderr" || value == "") {
			return option
		}
		switch edited := edit(key, value); {
		case edited == value:
			return option
		case !strings.ContainsAny(edited, optionSeparators):
			return key + "=" + edited
		case strings.Contains(edited, `"`):
			return key + "='" + edited + "'"
		default:
			return key + `="` + edited + `"`
		}
	})
}

// absolute resolves a path from the caller's directory, and notes the directory that programs will write in.
func (in *instrumentation) absolute(variable, path string, use pathUse) string {
	if use == notAPath || path == "" || strings.HasPrefix(path, "%t") { // to LLVM, %t is the program's $TMPDIR
		return path
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	switch use {
	case writesDir:
		in.outputs = append(in.outputs, outputDir{variable, abs})
	case writesFile:
		fixed, _, _ := strings.Cut(path, "%") // the rest varies, as with %p for the process
		dir, _ := filepath.Abs(filepath.Dir(fixed))
		in.outputs = append(in.outputs, outputDir{variable, dir})
	default:
		if _, err := os.Stat(abs); err != nil {
			return path // a sanitizer also looks beside the program
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return abs
}
