package history

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// An Entry is how a case ended in one run.
type Entry struct {
	event.Case
	Verdict  event.Verdict
	Run      int
	Duration time.Duration
	// Since is the run from which the case has had this verdict without a break.
	Since int
	// Unfinished says that a later run did not reach the case, or cut it off.
	Unfinished bool

	other  otherFailures
	values []Value
}

// otherFailures says which failures a case had besides those of its golden values.
type otherFailures string

const (
	otherNone   otherFailures = "-"
	otherLines  otherFailures = "lines"  // only expectations that an update can rewrite
	otherFailed otherFailures = "failed" // something that cannot be accepted
)

// A Value is a golden value as the history stores it, with digests for its texts.
type Value struct {
	eventjson.Golden
	acceptable bool

	// These are set in the values that Snapshot.Pending returns.
	Entry    *Entry
	Rejected bool
	Obstacle error // why the value cannot be accepted; nil if it can
}

func (v Value) matched() bool { return v.Old == v.New }

func newEntry(run int, end event.CaseEnd, golden []eventjson.Golden) Entry {
	e := Entry{Case: end.Case, Verdict: end.Verdict, Run: run, Since: run, Duration: end.Duration, other: otherNone}
	acceptable := map[string]bool{}
	for _, f := range end.Failures {
		switch {
		case f.Golden != "":
			soFar, seen := acceptable[f.Golden]
			acceptable[f.Golden] = f.Acceptable && (soFar || !seen)
		case !f.Acceptable:
			e.other = otherFailed
		case e.other == otherNone:
			e.other = otherLines
		}
	}
	seen := map[eventjson.Golden]bool{}
	for _, g := range golden {
		// A difference without a failure was expected or has been written, so it is left out.
		if ok, failed := acceptable[g.File]; (failed || g.Old == g.New) && !seen[g] {
			seen[g], e.values = true, append(e.values, Value{Golden: g, acceptable: ok})
		}
	}
	return e
}

// idOf reads the file, name and row with which the fields of a line start.
func idOf(f []string) caseid.ID { return caseid.ID{File: f[0], Name: f[1], Row: f[2]} }

// The kinds of line in a table of verdicts. A line is a kind, quoted fields, and
// a full stop that shows it to be whole. Every run reads such lines before its
// first case, and JSON would take ten times as long.
const (
	lineRun     = "run"   // size, duration
	lineSize    = "size"  // of the file when it was last compacted
	lineCase    = "case"  // an Entry
	lineFlaky   = "flaky" // file, name and row of the case on the line before, which passed at a retry
	lineMembers = "holds" // file, table or "", and all the tests or rows that it has
	lineGone    = "gone"  // file, name, row
)

func appendLine(buf []byte, kind string, fields ...string) []byte {
	buf = append(buf, kind...)
	for _, field := range fields {
		buf = append(buf, '\t')
		if field == "" || field[0] == '"' ||
			strings.ContainsFunc(field, func(r rune) bool { return r < ' ' || r > '~' }) {
			buf = strconv.AppendQuote(buf, field)
		} else {
			buf = append(buf, field...)
		}
	}
	return append(buf, "\t.\n"...)
}

// eachLine calls visit with the whole lines of text. If files is not nil, it
// passes over those about other files. visit must not keep the slice.
func eachLine(text string, files map[string]bool, visit func(kind string, fields []string)) {
	var fields []string
lines:
	for line := range strings.Lines(text) {
		line, whole := strings.CutSuffix(line, "\t.\n")
		kind, line, _ := strings.Cut(line, "\t")
		if !whole {
			continue
		}
		fields = fields[:0]
		for field := range strings.SplitSeq(line, "\t") {
			if strings.HasPrefix(field, `"`) {
				var err error
				if field, err = strconv.Unquote(field); err != nil {
					continue lines
				}
			}
			if len(fields) == 0 && files != nil && !files[field] {
				continue lines
			}
			fields = append(fields, field)
		}
		visit(kind, fields)
	}
}

const (
	entryFields = 9
	valueFields = 4
)

func (e *Entry) appendTo(buf []byte) []byte {
	fields := []string{
		e.File, e.Name, e.Row, string(e.Verdict), strconv.Itoa(e.Run), strconv.Itoa(e.Since),
		strconv.FormatInt(e.Duration.Microseconds(), 10), boolField(e.Unfinished, "unfinished"), string(e.other),
	}
	for _, v := range e.values {
		fields = append(fields, v.File, v.Old, v.New, boolField(v.acceptable, "acceptable"))
	}
	return appendLine(buf, lineCase, fields...)
}

func boolField(set bool, word string) string {
	if set {
		return word
	}
	return "-"
}

func parseEntry(f []string) (e Entry, ok bool) {
	if len(f) < entryFields || (len(f)-entryFields)%valueFields != 0 {
		return e, false
	}
	e = Entry{
		Case: idOf(f).Case(), Verdict: event.Verdict(f[3]), Run: number(f[4]), Since: number(f[5]),
		Duration: microseconds(f[6]), Unfinished: f[7] != "-", other: otherFailures(f[8]),
	}
	for v := range slices.Chunk(f[entryFields:], valueFields) {
		g := eventjson.Golden{File: v[0], Old: v[1], New: v[2]}
		e.values = append(e.values, Value{Golden: g, acceptable: v[3] == "acceptable"})
	}
	return e, isVerdict(e.Verdict)
}

func isVerdict(v event.Verdict) bool {
	var counts event.Counts
	counts.Add(v)
	return counts.Total() == 1
}

func microseconds(field string) time.Duration { return time.Duration(number(field)) * time.Microsecond }

// number is 0 for a damaged field.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return max(n, 0)
}
