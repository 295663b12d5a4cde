package eventjson

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"
)

// A writer appends the members of JSON objects. Every case costs several events,
// so they are written without reflection.
type writer struct {
	buf   []byte
	limit int
}

// key starts a member, or an element of a list if name is empty.
func (w *writer) key(name string) {
	if last := w.buf[len(w.buf)-1]; last != '{' && last != '[' {
		w.buf = append(w.buf, ',')
	}
	if name != "" {
		w.buf = append(append(append(w.buf, '"'), name...), '"', ':')
	}
}

func (w *writer) raw(name, text string) {
	w.key(name)
	w.buf = append(w.buf, text...)
}

func (w *writer) object(name string, members func()) {
	w.raw(name, "{")
	members()
	w.buf = append(w.buf, '}')
}

func objects[T any](w *writer, name string, items []T, members func(T)) {
	list(w, name, items, func(item T) { w.object("", func() { members(item) }) })
}

func list[T any](w *writer, name string, items []T, element func(T)) {
	if len(items) == 0 {
		return
	}
	w.raw(name, "[")
	for _, item := range items {
		element(item)
	}
	w.buf = append(w.buf, ']')
}

func (w *writer) number(name string, n int) {
	w.key(name)
	w.buf = strconv.AppendInt(w.buf, int64(n), 10)
}

func (w *writer) nonZero(name string, n int) {
	if n != 0 {
		w.number(name, n)
	}
}

func (w *writer) flag(name string, set bool) {
	if set {
		w.raw(name, "true")
	}
}

func (w *writer) duration(d time.Duration) {
	w.key("duration")
	w.buf = strconv.AppendFloat(w.buf, float64(d.Microseconds())/1e6, 'f', -1, 64)
}

// name writes a text that is useless if cut, unless it is empty.
func (w *writer) name(name, s string) {
	if s != "" {
		w.whole(name, s)
	}
}

// text writes a text that may be cut, unless it is empty.
func (w *writer) text(name, s string) {
	if len(s) <= w.limit {
		w.name(name, s)
		return
	}
	head, tail := runeStart(s, w.limit/2), runeStart(s, len(s)-w.limit/2)
	w.object(name, func() {
		w.whole("head", s[:head])
		w.number("cut", tail-head)
		w.whole("tail", s[tail:])
	})
}

func runeStart(s string, i int) int {
	for back := i; back >= 0 && back > i-utf8.UTFMax; back-- {
		if back == len(s) || utf8.RuneStart(s[back]) {
			return back
		}
	}
	return i
}

func (w *writer) whole(name, s string) {
	if !utf8.ValidString(s) {
		w.raw(name, `{"base64":"`+base64.StdEncoding.EncodeToString([]byte(s))+`"}`)
		return
	}
	w.raw(name, `"`)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			w.buf = append(w.buf, '\\', c)
		case c == '\n':
			w.buf = append(w.buf, '\\', 'n')
		case c < ' ' || c == 0x7f:
			w.buf = fmt.Appendf(w.buf, `\u%04x`, c)
		default:
			w.buf = append(w.buf, c)
		}
	}
	w.buf = append(w.buf, '"')
}

// exact reads a string or its base64 form.
type exact string

func (e *exact) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(e))
	}
	var encoded struct{ Base64 []byte }
	err := json.Unmarshal(data, &encoded)
	*e = exact(encoded.Base64)
	return err
}

// text reads any form of a text, and says in it how much was cut.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts struct {
		Head, Tail exact
		Cut        int
	}
	if data[0] != '{' || json.Unmarshal(data, &parts) != nil || parts.Cut == 0 {
		return (*exact)(t).UnmarshalJSON(data)
	}
	*t = text(fmt.Sprintf("%s[... %d bytes not recorded]%s", parts.Head, parts.Cut, parts.Tail))
	return nil
}
