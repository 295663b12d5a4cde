package stall

import (
	"strings"
	"testing"
)

func dump(goroot, module string) string {
	return strings.NewReplacer("GOROOT/", goroot, "MODULE/", module).Replace(`SIGQUIT: quit
PC=0x1 m=0 sigcode=0

goroutine 2 gp=0x2 m=nil [force gc (idle)]:
runtime.gopark(0x0?)
	GOROOT/runtime/proc.go:1 +0xce fp=0x1 sp=0x2 pc=0x3
runtime.goexit({})
	GOROOT/runtime/asm_amd64.s:2 +0x1

goroutine 7 gp=0x2 m=nil [IO wait, 2 minutes]:
os.(*File).Read(0x1, {0x2, 0x3})
	GOROOT/os/file.go:3 +0x1
app/store.(*DB).Load(...)
	MODULE/store/db.go:40
created by main.main in goroutine 1
	MODULE/main.go:8 +0x1

goroutine 1 gp=0x2 m=nil [chan receive]:
runtime.chanrecv1(0x0?)
	GOROOT/runtime/chan.go:4 +0x1
main.main()
	MODULE/main.go:9 +0x1

`) + strings.Repeat("rax    0xca\n", 9)
}

func TestADumpBecomesItsGistAndTheProgramsOwnOutputStays(t *testing.T) {
	for _, c := range []struct{ goroot, module, lineEnd string }{
		{"/opt/go/src/", "/my work/app/", "\n"},
		{"", "app/", "\n"},
		{"", "example.com/app/", "\r\n"},
	} {
		r := &Report{Quit: true}
		rest := r.TakeDumps("before " + strings.ReplaceAll(dump(c.goroot, c.module), "\n", c.lineEnd) + "after\n")
		want := "chan receive\n  main.main at " + c.module + "main.go:9\n" +
			"IO wait in os.(*File).Read\n  store.(*DB).Load at " + c.module + "store/db.go:40"
		if rest != "before after\n" || r.Goroutines != want {
			t.Errorf("%+v: left %q, and gave\n%s", c, rest, r.Goroutines)
		}
	}
}

func TestADumpThatWasNotAskedForIsOutput(t *testing.T) {
	text := dump("", "app/")
	for _, r := range []*Report{nil, {}} {
		if r.TakeDumps(text) != text {
			t.Errorf("%+v took it", r)
		}
	}
}

func TestADumpMayBeCutAnywhere(t *testing.T) {
	text := dump("", "app/")
	for end := len(dumpStart); end < strings.Index(text, "rax"); end++ {
		if rest := (&Report{Quit: true}).TakeDumps("own\n" + text[:end]); rest != "own\n" {
			t.Fatalf("cut at %d, it left %q", end, rest)
		}
	}
}
