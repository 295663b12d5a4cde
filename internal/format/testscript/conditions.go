package testscript

import (
	"fmt"
	"go/version"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// The values of GOOS and GOARCH that Go knows.
const (
	systems = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris " +
		"wasip1 windows zos"
	architectures = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 " +
		"mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm"
)

// plainConditions lists the format's conditions that are one fixed word.
func plainConditions() []string {
	return strings.Fields("short net unix link symlink gc gccgo " + systems + " " + architectures)
}

func isCondition(word string) bool {
	return strings.HasPrefix(word, "[") && strings.HasSuffix(word, "]")
}

// holds evaluates a word such as "[!linux]".
func (s *state) holds(word string) (bool, error) {
	name, negated := strings.CutPrefix(strings.TrimSpace(word[1:len(word)-1]), "!")
	value, err := s.condition(strings.TrimSpace(name))
	return value != negated, err
}

func (s *state) condition(name string) (bool, error) {
	prefix, argument, hasArgument := strings.Cut(name, ":")
	switch {
	case s.conditions[name] != nil:
		return s.askCustom(name)
	case s.conditions[prefix] != nil:
		return s.askCustom(prefix, argument)
	case prefix == "exec" && hasArgument:
		_, err := s.w.LookPath(argument)
		return err == nil, nil
	case name == "short":
		return s.project.Short, nil
	case slices.Contains(plainConditions(), name):
		here := []string{"unix", "link", "symlink", runtime.Compiler, runtime.GOOS, runtime.GOARCH}
		return slices.Contains(here, name), nil
	case strings.Contains(name, ".") && version.Lang(name) == name:
		return version.Compare(s.toolchain.language(), name) >= 0, nil
	}
	known := append(plainConditions(), slices.Sorted(maps.Keys(s.conditions))...)
	return false, format.FileError(s.file.Name, fmt.Sprintf("unknown condition %q%s", name, suggest.Hint(name, known)),
		"a project's own go in suite(conditions = ...) in starcheck.star")
}
