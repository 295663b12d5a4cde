package stall

func (*tree) waits() map[int]string { return nil }

// GoPrograms finds none here.
func GoPrograms([]int) []GoProgram { return nil }

// Quit does nothing here.
func (GoProgram) Quit() {}
