package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A tool is a program to time. It is built from source, or else is installed.
type tool struct {
	name   string
	build  func(binary string) []string // a command, run in this directory
	path   string                       // of an installed one
	debian string                       // the package that has it
}

// A Go peer's version is set by its tool line in go.mod: "go get -tool PACKAGE" adds one.
var (
	starcheck   = goTool("starcheck", "..", "./cmd/starcheck")
	gotestdox   = goTool("gotestdox", ".", "github.com/bitfield/gotestdox/cmd/gotestdox")
	stress      = goTool("stress", ".", "golang.org/x/tools/cmd/stress")
	testscript  = goTool("testscript", ".", "github.com/rogpeppe/go-internal/cmd/testscript")
	scriptsTest = tool{
		name:  "prebuilt",
		build: func(out string) []string { return []string{"go", "test", "-c", "-o", out, "./scripts"} },
	}
	benchHost = tool{name: "host", build: func(out string) []string {
		return []string{"go", "test", "-C", "..", "-c", "-o", out, "./internal/testkit/benchhost"}
	}}
	goCommand = tool{name: "go test", path: "go", debian: "golang"}
	goBuild   = tool{name: "go build", path: "go", debian: "golang"}
	spawnLoop = tool{
		name:  "spawn",
		build: func(out string) []string { return []string{"cc", "-O2", "-o", out, "testdata/spawn.c"} },
	}
	fileCheck = tool{name: "FileCheck", path: "FileCheck-19", debian: "llvm-19-tools"}
	lit       = tool{name: "lit", path: "/usr/lib/llvm-19/build/utils/lit/lit.py", debian: "llvm-19-tools"}
	cram      = tool{name: "cram", path: "cram3", debian: "python3-cram"}
	bats      = tool{name: "bats", path: "bats", debian: "bats"}
)

func goTool(name, moduleDir, pkg string) tool {
	return tool{name: name, build: func(out string) []string {
		return []string{"go", "build", "-C", moduleDir, "-trimpath", "-o", out, pkg}
	}}
}

// find returns the tool's binary, which it builds at first use.
func (l lab) find(ctx context.Context, t tool) (string, error) {
	if t.build == nil {
		path, err := exec.LookPath(t.path)
		if err != nil {
			return "", fmt.Errorf("%w; Debian has it in %s", err, t.debian)
		}
		return path, nil
	}
	binary := filepath.Join(string(l), t.name)
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	args := t.build(binary)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return binary, cmd.Run()
}
