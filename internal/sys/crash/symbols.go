package crash

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
)

// SymbolAt names the function or variable of a program that holds an address, or returns "".
func SymbolAt(program *elf.File, address uint64) string {
	symbols, _ := program.Symbols() // a stripped program has none
	for _, symbol := range symbols {
		if kind := elf.ST_TYPE(symbol.Info); (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) &&
			address >= symbol.Value && address-symbol.Value < symbol.Size {
			return symbol.Name
		}
	}
	return ""
}

// lineAt returns the file and line of the code at an address, or "" without debugging information.
func lineAt(program *elf.File, address uint64) string {
	data, err := program.DWARF()
	if err != nil {
		return ""
	}
	unit, err := data.Reader().SeekPC(address)
	if err != nil {
		return ""
	}
	var entry dwarf.LineEntry
	if lines, _ := data.LineReader(unit); lines == nil || lines.SeekPC(address, &entry) != nil || entry.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", entry.File.Name, entry.Line)
}
