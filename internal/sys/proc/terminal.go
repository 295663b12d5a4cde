package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// endOfInput is Ctrl-D, which ends a terminal's input at the start of a line.
const endOfInput = "\x04"

// A Terminal is a pseudo-terminal that a command gets for all three streams.
type Terminal struct {
	Cols, Rows int
	NoEcho     bool
}

func (t Terminal) size() *unix.Winsize {
	return &unix.Winsize{Col: uint16(t.Cols), Row: uint16(t.Rows)}
}

// connectTerminal is connect for a command with a terminal.
func (p *process) connectTerminal(t Terminal) (stdio [3]int, err error) {
	stdio = [3]int{noFD, noFD, noFD}
	master, slave, err := pty.Open()
	if err != nil {
		return stdio, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	// One copy stays open to the end, as closing the last would hang up on the command.
	for _, fd := range []*int{&p.terminal, &p.outputs[0].fd, &p.stdin.fd} {
		if *fd, err = duplicate(master); err != nil {
			return stdio, err
		}
	}
	for i := range stdio {
		if stdio[i], err = duplicate(slave); err != nil {
			return stdio, err
		}
	}
	modes, err := unix.IoctlGetTermios(stdio[0], getTermios)
	if err != nil {
		return stdio, err
	}
	if modes.Iflag |= unix.IUTF8; t.NoEcho {
		modes.Lflag &^= unix.ECHO
	}
	return stdio, errors.Join(
		unix.IoctlSetTermios(stdio[0], setTermios, modes),
		unix.IoctlSetWinsize(stdio[0], unix.TIOCSWINSZ, t.size()),
		unix.SetNonblock(p.terminal, true), unix.SetNonblock(stdio[0], false),
	)
}

func duplicate(f *os.File) (int, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return noFD, err
	}
	return fd, nil
}

// typedEnd is what ends a terminal's input after the text typed last. The first
// Ctrl-D after a partial line only sends that line.
func typedEnd(last string) string {
	if last == "" || strings.HasSuffix(last, "\n") || strings.HasSuffix(last, "\r") {
		return endOfInput
	}
	return endOfInput + endOfInput
}
