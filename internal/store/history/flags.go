package history

import (
	"bufio"
	"encoding/json"
	"strconv"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// flagsLine is the first line of the events of a run that had flags which a rerun needs.
type flagsLine struct {
	Event string   `json:"event"`
	Words []string `json:"words"` // quoted as in Go, as they need not be UTF-8
}

const flagsEvent = "flags"

// KeepFlags records the flags that a rerun of the run's cases needs. They must hold no secret. Call it before Report.
func (r *Recorder) KeepFlags(words []string) {
	if len(words) == 0 {
		return
	}
	line := flagsLine{Event: flagsEvent}
	for _, word := range words {
		line.Words = append(line.Words, strconv.Quote(word))
	}
	text, _ := json.Marshal(line) // strings cannot fail
	r.pending = append(append(r.pending, text...), '\n')
}

// Flags returns what KeepFlags recorded for a run, or nil if there is nothing that can be read.
func (s *Store) Flags(r Run) (words []string) {
	f, err := fsutil.Open(s.path(r.file(eventsFile)))
	if err != nil {
		return nil
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, maxFile)
	var line flagsLine
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &line) != nil || line.Event != flagsEvent {
		return nil
	}
	for _, quoted := range line.Words {
		word, _ := strconv.Unquote(quoted)
		words = append(words, word)
	}
	return words
}
