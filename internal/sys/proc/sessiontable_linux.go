package proc

import (
	"encoding/binary"
	"os"
	"sync"
)

// openSessions holds this process's unreaped commands.
var openSessions sessionTable

// A sessionTable is mirrored in a file for the watchdog. Each slot there has a
// session's id, or 0, and a time in [bootTicks] at which that id was the command's.
type sessionTable struct {
	mu    sync.Mutex
	slots map[int]int64 // by id, the offset in the file
	free  []int64
	file  *os.File
}

const slotSize = 16

// mirrorTo changes the file, and returns the previous one.
func (t *sessionTable) mirrorTo(file *os.File) (previous *os.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous, t.file = t.file, file
	return previous
}

// confirm records that id is, as of now, an unreaped command's.
func (t *sessionTable) confirm(id int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot, known := t.slots[id]
	if last := len(t.free) - 1; !known && last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else if !known {
		slot = int64(len(t.slots)) * slotSize
	}
	if t.slots == nil {
		t.slots = map[int]int64{}
	}
	t.slots[id] = slot
	t.write(slot, id)
}

func (t *sessionTable) forget(id int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slot, known := t.slots[id]; known {
		delete(t.slots, id)
		t.free = append(t.free, slot)
		t.write(slot, 0)
	}
}

func (t *sessionTable) has(id int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, known := t.slots[id]
	return known
}

func (t *sessionTable) write(slot int64, id int) {
	if t.file != nil {
		var data [slotSize]byte
		binary.NativeEndian.PutUint64(data[:], uint64(id))
		binary.NativeEndian.PutUint64(data[slotSize/2:], bootTicks())
		_, _ = t.file.WriteAt(data[:], slot) // the run can go on without
	}
}

func readSessions(file *os.File) map[int]uint64 {
	sessions := map[int]uint64{}
	for data := readFromStart(file); len(data) >= slotSize; data = data[slotSize:] {
		if id := binary.NativeEndian.Uint64(data); id != 0 {
			sessions[int(id)] = binary.NativeEndian.Uint64(data[slotSize/2:])
		}
	}
	return sessions
}
