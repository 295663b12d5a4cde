package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A header is a kind of line before a run's events: a JSON object whose member is a list of texts.
// These are quoted as in Go, as they need not be UTF-8.
type header struct{ event, member string }

var (
	flagsHeader   = header{"flags", "words"} // the flags that a rerun needs; it comes first
	partialHeader = header{"partial", "ids"} // the files and tables of which the run has only a part
)

// appendTo adds the line for texts to buf, unless there are none.
func (h header) appendTo(buf []byte, texts []string) []byte {
	if len(texts) == 0 {
		return buf
	}
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, strconv.Quote(text))
	}
	list, _ := json.Marshal(quoted) // strings cannot fail
	return fmt.Appendf(buf, `{"event":%q,%q:%s}`+"\n", h.event, h.member, list)
}

// parse returns the texts of line, or nil if it is damaged or of another kind.
func (h header) parse(line []byte) (texts []string) {
	if !bytes.HasPrefix(line, []byte(`{"event":"`+h.event+`"`)) {
		return nil
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(line, &members) != nil || json.Unmarshal(members[h.member], &texts) != nil {
		return nil
	}
	for i, quoted := range texts {
		texts[i], _ = strconv.Unquote(quoted)
	}
	return texts
}

// KeepFlags records the flags that a rerun of the run's cases needs. They must hold no secret. Call it before Report.
func (r *Recorder) KeepFlags(words []string) { r.pending = flagsHeader.appendTo(r.pending, words) }

// Flags returns what KeepFlags recorded for a run, or nil if there is nothing that can be read.
func (s *Store) Flags(r Run) []string {
	f, err := fsutil.Open(s.path(r.file(eventsFile)))
	if err != nil {
		return nil
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, maxFile)
	if !lines.Scan() {
		return nil
	}
	return flagsHeader.parse(lines.Bytes())
}
