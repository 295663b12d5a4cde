package proc

// A Confinement limits where a command and all its descendants can write,
// create, remove, rename, link and truncate. See [CheckConfinement].
type Confinement struct {
	// Writable holds files, and directories with all that is below them, as
	// absolute paths without links. One that is gone, or now leads through a
	// link, allows nothing.
	Writable []string
}

func spawnConfined(s *Spec, stdio [3]int) (*session, error) {
	var started *session
	spec := *s // a copy, so that unconfined commands' specs need not be on the heap
	err := s.Confine.do(func() (err error) {
		started, err = spawn(&spec, stdio)
		return err
	})
	return started, err
}
