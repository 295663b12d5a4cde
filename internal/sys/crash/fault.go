package crash

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strconv"
)

// A Fault is what the kernel logged of the instruction that killed a process.
type Fault struct {
	What     string // such as "a stack overflow"
	Where    string // such as "walk at tree.c:14", or a library's name; "" if unknown
	HasLine  bool   // Where names a line of source
	file     string // the name of the program or library that holds the instruction
	distance uint64 // of the instruction from the start of that file's code in memory
}

// A record has a process's name and id, the fault, the instruction's and the stack's addresses, and the file of
// the instruction, which newer kernels follow with its offset.
var faultRecord = perLine(`^(?:traps: )?.*\[(\d+)\]:? (?:segfault at (\w+)|(?:trap )?([a-z ]+)) ` +
	`ip[ :](\w+) sp[ :](\w+) error[ :](\w+)(?: in (.+)\[(?:\w+,)?(\w+)\+\w+\])?`)

// parseFault reads a line of the kernel's log, if that is about a fault of the process pid.
func parseFault(record string, pid int) (f Fault, ok bool) {
	const (
		page       = 4096
		nearStack  = 256 // a function's own variables, and what a call pushes, are this close to the stack pointer
		writeBit   = 2
		executeBit = 16
	)
	fields := faultRecord().FindStringSubmatch(record)
	if fields == nil || fields[1] != strconv.Itoa(pid) {
		return f, false
	}
	hex := func(i int) uint64 {
		n, _ := strconv.ParseUint(fields[i], 16, 64) // 0 for a field that the record lacks
		return n
	}
	address, trap, instruction, stack, code := hex(2), fields[3], hex(4), hex(5), hex(6)
	access, pointer := "a read through", "a bad pointer"
	if code&executeBit != 0 {
		access = "a jump through"
	} else if code&writeBit != 0 {
		access = "a write through"
	}
	if address < page {
		pointer = "a null pointer"
	}
	f = Fault{What: access + " " + pointer, file: fields[7], distance: instruction - hex(8)}
	switch {
	case trap == "divide error":
		f.What = "a division by zero (or one that overflows)"
	case trap != "":
		f.What = "the processor's " + trap
	case address+nearStack >= stack && address <= stack+nearStack:
		f.What = "a stack overflow"
	}
	return f, true
}

// locate sets Where from the symbols of the program at path, if the instruction is its own.
func (f *Fault) locate(path string) {
	f.Where = f.file
	resolved, _ := filepath.EvalSymlinks(path)
	program, err := elf.Open(resolved)
	if err != nil {
		return
	}
	defer program.Close()
	var code []*elf.Prog
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			code = append(code, segment)
		}
	}
	if filepath.Base(resolved) != f.file || len(code) != 1 {
		return
	}
	address := code[0].Vaddr&^uint64(os.Getpagesize()-1) + f.distance
	if function := SymbolAt(program, address); function != "" {
		f.Where = function
	}
	if line := lineAt(program, address); line != "" {
		f.Where, f.HasLine = f.Where+" at "+line, true
	}
}
