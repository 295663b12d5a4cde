package proc

import (
	"encoding/binary"
	"os"
	"sync"
	"syscall"
)

// openSessions holds this process's unreaped commands.
var openSessions = sessionTable{slots: map[int]slot{}}

// A sessionTable is mirrored in a file for the watchdog. Each slot there has a
// session's id, or 0, and a time in [bootTicks] at which that id was the command's.
type sessionTable struct {
	forking sync.RWMutex // read-locked while a command may exist and not be in slots

	mu    sync.Mutex
	slots map[int]slot // by id
	free  []int64
	file  *os.File
}

type slot struct {
	offset int64
	uses   int // an id can return before its previous use is forgotten
}

const slotSize = 16

// mirrorTo changes the file, and returns the previous one.
func (t *sessionTable) mirrorTo(file *os.File) (previous *os.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous, t.file = t.file, file
	return previous
}

// forkCommand is forkExec for a child that reap will collect. Until then, it is not taken for an orphan.
func forkCommand(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	openSessions.forking.RLock()
	defer openSessions.forking.RUnlock()
	pid, err := forkExec(path, args, attr)
	if err == nil {
		openSessions.use(pid, 1)
	}
	return pid, err
}

// forgetCommand follows the reaping of a command.
func forgetCommand(pid int) { openSessions.use(pid, -1) }

// noteLeftover tells a watchdog that the session's present members are the run's.
func noteLeftover(s *session) {
	if !s.reaped {
		openSessions.use(s.id, 0)
	}
}

// use adds to the uses of id. While it has any, it is on record as a command's, as of now.
func (t *sessionTable) use(id, more int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, known := t.slots[id]
	if last := len(t.free) - 1; !known && last >= 0 {
		s.offset, t.free = t.free[last], t.free[:last]
	} else if !known {
		s.offset = int64(len(t.slots)) * slotSize
	}
	s.uses += more
	t.slots[id] = s
	if s.uses <= 0 {
		delete(t.slots, id)
		t.free, id = append(t.free, s.offset), 0
	}
	if t.file != nil {
		var data [slotSize]byte
		binary.NativeEndian.PutUint64(data[:], uint64(id))
		binary.NativeEndian.PutUint64(data[slotSize/2:], bootTicks())
		_, _ = t.file.WriteAt(data[:], s.offset) // the run can go on without
	}
}

func (t *sessionTable) has(id int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.slots[id].uses > 0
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
