// Package proc starts commands, collects their output and ends what they
// leave running. It is the only package that starts processes.
//
// Each command leads a session of its own, and its tree is that session. A
// command goes through start, pump and, if it must be cut short, a stopper.
// What outlives it belongs to its [Group].
package proc

import (
	"io"
	"syscall"
	"time"

	"github.com/starcheck/starcheck/internal/sys/stall"
)

// MaxOutput is the most bytes kept of one stream.
const MaxOutput = 256 << 20

// Spec describes a command.
type Spec struct {
	Path string   // the program's file; see [LookPath]
	Args []string // argv, with argv[0]
	Env  []string // the whole environment; nil is an empty one
	Dir  string   // empty: the host's directory

	Stdin   string         // empty: the child reads EOF at once
	Merge   bool           // send stderr into stdout, through one pipe
	Timeout time.Duration  // 0: none
	Gentle  syscall.Signal // the first signal when stopping; 0 means SIGTERM
	Overdue syscall.Signal // the first signal after Timeout; 0 means Gentle, after SIGQUIT for Go programs
	Grace   time.Duration  // from the first signal to SIGKILL; 0 means a second

	// A stream with a writer goes there as it comes, is not kept and has no
	// limit. Writers are called only on Run's goroutine, so one that blocks
	// also holds up the time-out. After a write error the rest is discarded.
	Stdout, Stderr io.Writer

	// Observe, if set, also sees each piece of stdout (0) and stderr (1) that is kept, as it comes.
	Observe func(stream int, data []byte)

	// Ended, if set, is called just before a [Process] is done.
	Ended func()

	// Linger is how long output may still come after the exit; 0 means 250 ms.
	Linger time.Duration
	// PipeStdin gives the child a pipe, and not /dev/null, even with no Stdin.
	PipeStdin bool

	// Terminal, if set, is the command's controlling terminal.
	Terminal *Terminal
	// TerminalOutput is as Stdout, for a terminal that has neither stdout nor stderr on it.
	TerminalOutput io.Writer

	Confine *Confinement // nil: it can write wherever the host can

	inheritUmask bool // from its group
	terminalFD   int  // the child's side of Terminal
}

// Stop says why a command was cut short.
type Stop int

// The reasons to stop a command.
const (
	NotStopped Stop = iota // it ended by itself
	TimedOut               // it ran past Spec.Timeout
	Cancelled              // the context ended or the group was closed
	Flooded                // it wrote more than MaxOutput to a stream
)

// Result is what a command did. Check Stop first: a stopped command may catch
// the signal and exit with any status.
type Result struct {
	Stdout, Stderr string
	Status         int            // 128+N after signal N; -1 if stopped with no exit to report
	Signal         syscall.Signal // the signal that ended it, or 0
	Stop           Stop
	Pid            int
	Duration       time.Duration // from the start to the exit

	// Stall says what it was waiting on, if a time limit stopped it or it was diagnosed. Otherwise it is nil.
	Stall *stall.Report

	// Late holds the rest of stdout and of stderr where a child still held the stream, and otherwise nil.
	Late [2]*Late
}
