package stall

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/crash"
)

// deadlock describes a cycle of threads of which each waits for a mutex that the next holds, or returns "".
func deadlock(pid int, threads []thread) string {
	holders := make([]int, len(threads))
	for i, th := range threads {
		tid := mutexHolder(pid, th)
		holders[i] = slices.IndexFunc(threads, func(other thread) bool { return other.id == tid })
	}
	for first := range threads {
		cycle := []int{first}
		next := holders[first]
		for ; next >= 0 && !slices.Contains(cycle, next); next = holders[next] {
			cycle = append(cycle, next)
		}
		if next != first {
			continue
		}
		var waits []string
		for _, i := range cycle {
			holder := fmt.Sprintf("thread %d holds", holders[i]+1)
			if len(cycle) == 1 {
				holder = "it holds itself"
			}
			mutex := mutexName(pid, threads[i].args[0])
			waits = append(waits, fmt.Sprintf("thread %d waits for %s, which %s", i+1, mutex, holder))
		}
		return "deadlocked: " + strings.Join(waits, "; ")
	}
	return ""
}

// mutexHolder returns the id of the thread that holds the mutex for which th waits, or 0.
// It knows glibc's pthread_mutex_t, which starts with a state, a count and that id.
func mutexHolder(pid int, th thread) int {
	const contended, size = 2, 12
	if th.call != onFutex || uint32(th.args[2]) != contended {
		return 0
	}
	mutex := readMemory(pid, th.args[0], size)
	if len(mutex) < size || binary.NativeEndian.Uint32(mutex) != contended {
		return 0
	}
	return int(binary.NativeEndian.Uint32(mutex[8:]))
}

// mutexName names the mutex at an address, if that is in a global variable of the program.
func mutexName(pid int, address uint64) string {
	const entryPoint, pair = 9, 16 // AT_ENTRY, among the pairs of the auxiliary vector
	program, err := elf.Open(procDir(pid) + "/exe")
	if err != nil {
		return "a mutex"
	}
	defer program.Close()
	for item := range slices.Chunk([]byte(readFile(procDir(pid)+"/auxv")), pair) {
		if len(item) == pair && binary.NativeEndian.Uint64(item) == entryPoint {
			loadedAt := binary.NativeEndian.Uint64(item[8:]) - program.Entry
			if name := crash.SymbolAt(program, address-loadedAt); name != "" {
				return "the mutex `" + name + "`"
			}
		}
	}
	return "a mutex"
}
