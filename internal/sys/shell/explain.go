package shell

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/crash"
)

// The statuses by which a shell says that a program did not run.
const (
	CannotExecute = 126
	NotFound      = 127
)

// A Finding is a failure that plain -e would have hidden.
type Finding struct {
	Site
	Command string // the site's text
	Status  int

	// Stopped says that the script ended because of it, so that Status is the script's.
	// Otherwise the command crashed, could not run or failed to give code, and the script went on.
	Stopped bool
	// LastStatus is that of the pipeline's last stage, if that failed too.
	LastStatus int
}

// Explain reads and removes the notes of a run that ended with status. It returns nil if
// they do not bear on the verdict. errors is what the run wrote where crash reports go.
func (s *Script) Explain(notes string, status int, errors string) *Finding {
	if len(s.Sites) == 0 {
		return nil
	}
	log, err := os.ReadFile(notes)
	if err != nil { // no probe saw a failure
		return nil
	}
	_ = os.Remove(notes) // else it goes with its directory

	reported := map[int]bool{}
	isReported := func(status int) bool {
		if _, known := reported[status]; !known {
			_, found := crash.Find(status, errors)
			_, anyway := crash.Find(0, errors)
			reported[status] = found && !anyway
		}
		return reported[status]
	}
	var stop *Finding    // the latest that the script did not go on from
	var stages []Finding // failed since then, in a pipeline whose last stage failed too
	var ended *Finding   // the innermost statement of a lasting shell that failed with status
	for line := range strings.Lines(string(log)) {
		var what string
		var site int
		var f Finding
		if _, err := fmt.Sscan(line, &what, &site, &f.Status); err != nil || site < 0 || site >= len(s.Sites) {
			continue
		}
		f.Site, f.Stopped = s.Sites[site], true
		f.Command = s.Text[f.Start:f.End]
		switch {
		case what == "ended":
			if f.Status == status && (ended == nil || !f.encloses(ended)) {
				ended = &f
			}
		case what == "stopped" && f.Kind == Negation && len(stages) > 0: // a stage is the cause
		case what == "stopped":
			if stop == nil || !f.encloses(stop) || stop.Status != f.Status {
				stop = &f
			}
			stages = nil
		case what == "resumed":
			stop, stages = nil, nil
		case f.Kind == Stage:
			if stop == nil || !f.encloses(stop) {
				stages = append(stages, f)
			}
		case f.Kind == Code || f.isFatal() || isReported(f.Status):
			f.Stopped = false
			return &f
		}
	}
	switch {
	case status == 0:
		return nil
	case len(stages) > 0:
		first := slices.MinFunc(stages, func(a, b Finding) int { return a.End - b.End })
		first.LastStatus = status
		return &first
	case stop != nil && stop.Status == status:
		return stop
	}
	return ended
}

// isFatal reports whether the status is that of a crash, or of a program that did not run.
func (f Finding) isFatal() bool {
	_, crashed := crash.Signal(f.Status)
	return crashed || f.Status == NotFound || f.Status == CannotExecute
}

func (f Finding) encloses(other *Finding) bool {
	return f.Site != other.Site && f.Start <= other.Start && other.End <= f.End
}

// Headline says what failed. how words its end, as in "exited with status 3".
func (f Finding) Headline(how string) string {
	const longest = 60
	command, _, cut := strings.Cut(f.Command, "\n")
	if cut || len(command) > longest {
		command = strings.ToValidUTF8(command[:min(len(command), longest)], "") + " ..."
	}
	switch {
	case f.Kind == Stage:
		return "the pipeline's stage `" + command + "` " + how
	case f.Kind == Statement:
		return "`" + command + "` " + how
	case f.Kind == Operand:
		return "`" + command + "`, to the left of &&, " + how
	case f.Kind == Substitution:
		return "the substitution of `" + command + "` " + how
	case f.Kind == Code:
		return "`" + command + "`, whose output is run as code, " + how
	case f.Stopped:
		return "`" + command + "` does not hold: the command succeeded, so the script " + how
	}
	return "the command in `" + command + "` " + how
}

// Advice says what plain -e would have hidden, and the least change that allows it.
func (f Finding) Advice() string {
	switch {
	case f.Kind == Statement:
		return "every statement must succeed; if this one may fail, write COMMAND || true"
	case f.Stopped && f.isFatal():
		return fmt.Sprintf("plain sh -e would have gone on; mend the command, or if this is meant, pass status = %d",
			f.Status)
	case f.Kind == Stage && f.ReaderQuits:
		return "plain sh -e looks only at the last stage; if this one fails because the next stops reading, " +
			"write { STAGE || true; } | ..."
	case f.Kind == Stage:
		return "plain sh -e looks only at the last stage; if this one may fail, write { STAGE || true; } | ..."
	case f.Kind == Operand:
		return "plain sh -e goes on after a failure left of &&; if this is a condition, write if A; then B; fi"
	case f.Kind == Substitution, f.Kind == Code:
		return "plain sh -e drops the status of a substitution in an argument; if it may fail so, " +
			"write $(COMMAND || true)"
	case f.Stopped:
		return "plain sh -e goes on after a ! that fails; if the command may succeed, write COMMAND || true"
	}
	return "plain sh -e takes any failure for the success of !; if it may fail so, write if COMMAND; then exit 1; fi"
}

// SaysNotFound reports whether a line of output is a shell's complaint of a missing program,
// whose status a function or a pipeline may have hidden.
func SaysNotFound(line string) bool {
	from, _, _ := strings.Cut(line, ":")
	return strings.Contains(line, "command not found") ||
		strings.HasSuffix(from, "sh") && strings.HasSuffix(line, ": not found")
}
