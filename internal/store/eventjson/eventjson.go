// Package eventjson writes events as JSON, one object a line, and reads them back.
//
// A text is a string, or {"base64":...} if it is not UTF-8, or
// {"head":...,"cut":N,"tail":...} if N bytes of its middle are left out. Durations
// are in seconds. Empty members are left out.
package eventjson

import (
	"encoding/hex"
	"encoding/json"
	"reflect"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/digest"
)

// Append adds e to buf as one line. Texts are cut to about limit bytes; ids and paths never are.
func Append(buf []byte, e event.Event, limit int) []byte {
	c := codec{buf: append(buf, '{'), limit: limit}
	for _, kind := range kinds {
		if reflect.TypeOf(kind.zero) == reflect.TypeOf(e) {
			c.exact("event", &kind.name)
			c.event(e)
			break
		}
	}
	return append(c.buf, '}', '\n')
}

// Decode reads a line that Append wrote. The event is nil if its kind is unknown.
// A CaseEnd has no Golden: the digests are returned beside it.
func Decode(data []byte) (event.Event, []Golden, error) {
	var members jsonObject
	err := json.Unmarshal(data, &members)
	c := codec{decoding: true, members: members, err: err}
	var name string
	var e event.Event
	c.exact("event", &name)
	for _, kind := range kinds {
		if kind.name == name {
			e = c.event(kind.zero)
		}
	}
	if c.err != nil {
		return nil, nil, c.err
	}
	return e, c.digests, nil
}

// Digest is the SHA-256 of a value, in hexadecimal. It stands for golden values, which are not written.
func Digest(value string) string {
	sum := digest.Of(value)
	return hex.EncodeToString(sum[:])
}

// A Golden is an event.Golden with digests in place of its texts.
type Golden struct {
	File string
	Old  string // empty if the file did not exist
	New  string
}

// Digests returns the values as Append writes them.
func Digests(values []event.Golden) (digests []Golden) {
	for _, v := range values {
		g := Golden{File: v.File, New: Digest(v.New)}
		if v.Exists && v.Old == v.New {
			g.Old = g.New
		} else if v.Exists {
			g.Old = Digest(v.Old)
		}
		digests = append(digests, g)
	}
	return digests
}
