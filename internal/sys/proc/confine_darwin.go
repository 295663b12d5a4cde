package proc

import "errors"

// CheckConfinement says why commands cannot be confined here.
func CheckConfinement() error {
	return errors.New("it needs Linux's Landlock, which macOS does not have")
}

func (*Confinement) do(func() error) error { return CheckConfinement() }
