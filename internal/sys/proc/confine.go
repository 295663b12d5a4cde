package proc

// A Confinement limits where a command and all its descendants can write,
// create, remove, rename, link and truncate. See [CheckConfinement].
type Confinement struct {
	// Writable holds files, and directories with all that is below them, as
	// absolute paths without links. One that is gone, or now leads through a
	// link, allows nothing.
	Writable []string
}
