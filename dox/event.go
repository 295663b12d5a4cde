package dox

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// A quoted is the inside of a JSON string, still escaped. Decoding is put off, since most output belongs to tests that
// pass and is never shown.
type quoted []byte

func (q *quoted) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	// Encoded afresh, so that a text has the spelling that go would give it.
	data, _ = json.Marshal(text) // any string can be encoded
	*q = data[1 : len(data)-1]
	return nil
}

// decode gives the text, or its raw form if an escape is wrong.
func (q quoted) decode() string {
	var text string
	if bytes.IndexByte(q, '\\') < 0 || json.Unmarshal([]byte(`"`+string(q)+`"`), &text) != nil {
		return string(q)
	}
	return text
}

// An event is one line of the stream: see "go doc test2json" and "go help buildjson".
type event struct {
	Action, Package, Test, Output quoted
	ImportPath, FailedBuild       quoted
	Elapsed                       float64
}

// parse fills e from line, which e may then point into.
func (e *event) parse(line []byte) bool {
	if *e = (event{}); e.parseCommon(line) {
		return true
	}
	*e = event{}
	return json.Unmarshal(line, e) == nil && len(e.Action) > 0
}

// parseCommon parses the common events in the exact layout that go writes, many times faster than encoding/json. It
// returns false for any other line.
func (e *event) parseCommon(line []byte) bool {
	_, rest := cutField(line, `{"Time":"`)
	if len(rest) < len(line) {
		e.Action, rest = cutField(rest, `,"Action":"`)
	} else {
		e.Action, rest = cutField(rest, `{"Action":"`)
	}
	e.Package, rest = cutField(rest, `,"Package":"`)
	e.Test, rest = cutField(rest, `,"Test":"`)
	e.Output, rest = cutField(rest, `,"Output":"`)
	rest, closed := bytes.CutSuffix(rest, []byte("}"))
	if !closed || len(e.Action) == 0 {
		return false
	}
	if number, ok := bytes.CutPrefix(rest, []byte(`,"Elapsed":`)); ok {
		var err error
		e.Elapsed, err = strconv.ParseFloat(string(number), 64)
		return err == nil && json.Valid(number) // ParseFloat also takes NaN and Inf
	}
	return len(rest) == 0
}

// cutField takes from the front of b the JSON string that opening starts, if it is there.
func cutField(b []byte, opening string) (value quoted, rest []byte) {
	start := len(opening)
	if len(b) < start || string(b[:start]) != opening {
		return nil, b
	}
	for end := start; ; end++ {
		next := bytes.IndexByte(b[end:], '"')
		if next < 0 {
			return nil, b
		}
		end += next
		backslashes := 0
		for b[end-1-backslashes] == '\\' { // the opening quote stops this
			backslashes++
		}
		if backslashes%2 == 0 {
			return b[start:end], b[end+1:]
		}
	}
}

// eventStart returns where in line something that starts as go's events do begins, or -1.
func eventStart(line []byte) int {
	for _, opening := range []string{`{"Time":`, `{"ImportPath":`, `{"Action":`} {
		if i := bytes.Index(line, []byte(opening)); i >= 0 {
			return i
		}
	}
	return -1
}
