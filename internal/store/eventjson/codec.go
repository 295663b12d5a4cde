package eventjson

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/text/visible"
)

type jsonObject = map[string]any

// A codec encodes or decodes the members of JSON objects. Each method takes a member's name, which is
// empty for an element of a list, and a pointer to its value, which only decoding changes.
// Every case costs several events, so they are encoded without encoding/json.
type codec struct {
	buf   []byte // the output, when encoding
	limit int    // of a text, in bytes

	decoding bool
	members  jsonObject // of the object being decoded
	err      error      // the first decoding error
	digests  []Golden   // of a CaseEnd
}

// member returns the value of a member being decoded, or zero if it is absent.
func member[T any](c *codec, name string) T {
	value, ok := c.members[name].(T)
	if !ok && c.members[name] != nil {
		c.check(fmt.Errorf("member %q has the wrong type", name))
	}
	return value
}

func (c *codec) check(err error) { c.err = cmp.Or(c.err, err) }

// has reports whether a member is present: in the input when decoding, and otherwise if set.
func (c *codec) has(name string, set bool) bool { return set || c.decoding && c.members[name] != nil }

// optional is for an object that is left out if nil.
func optional[T any](c *codec, name string, p **T, members func(*T)) {
	if c.has(name, false) {
		*p = new(T)
	}
	if *p != nil {
		c.object(name, func() { members(*p) })
	}
}

// write starts a member, and adds text as it is.
func (c *codec) write(name, text string) {
	if last := c.buf[len(c.buf)-1]; last != '{' && last != '[' {
		c.buf = append(c.buf, ',')
	}
	if name != "" {
		c.buf = append(append(append(c.buf, '"'), name...), '"', ':')
	}
	c.buf = append(c.buf, text...)
}

func (c *codec) object(name string, members func()) {
	if c.decoding {
		outer := c.members
		c.members = member[jsonObject](c, name)
		members()
		c.members = outer
		return
	}
	c.write(name, "{")
	members()
	c.buf = append(c.buf, '}')
}

func objects[T any](c *codec, name string, items *[]T, members func(*T)) {
	list(c, name, items, func(item *T) { c.object("", func() { members(item) }) })
}

func list[T any](c *codec, name string, items *[]T, element func(*T)) {
	if c.decoding {
		outer := c.members
		for i, value := range member[[]any](c, name) {
			c.members, *items = jsonObject{"": value}, append(*items, *new(T))
			element(&(*items)[i])
		}
		c.members = outer
	} else if len(*items) > 0 {
		c.write(name, "[")
		for i := range *items {
			element(&(*items)[i])
		}
		c.buf = append(c.buf, ']')
	}
}

func (c *codec) number(name string, n *int) {
	if c.decoding {
		*n = int(member[float64](c, name))
		return
	}
	c.write(name, "")
	c.buf = strconv.AppendInt(c.buf, int64(*n), 10)
}

func (c *codec) nonZero(name string, n *int) {
	if c.has(name, *n != 0) {
		c.number(name, n)
	}
}

// uint64 uses a string, as many readers would round such a number.
func (c *codec) uint64(name string, n **uint64) {
	if c.has(name, false) {
		value, err := strconv.ParseUint(member[string](c, name), 10, 64)
		*n = &value
		c.check(err)
	} else if *n != nil {
		c.string(name, new(strconv.FormatUint(**n, 10)))
	}
}

func (c *codec) flag(name string, set *bool) {
	if c.decoding {
		*set = member[bool](c, name)
	} else if *set {
		c.write(name, "true")
	}
}

func (c *codec) seconds(name string, d *time.Duration) {
	if c.decoding {
		*d = time.Duration(math.Round(member[float64](c, name)*1e6)) * time.Microsecond
		return
	}
	c.write(name, "")
	c.buf = strconv.AppendFloat(c.buf, float64(d.Microseconds())/1e6, 'f', -1, 64)
}

func (c *codec) time(name string, t *time.Time) {
	if !c.decoding {
		c.string(name, new(t.UTC().Format(time.RFC3339Nano)))
	} else if c.has(name, false) {
		c.check(t.UnmarshalText([]byte(member[string](c, name))))
	}
}

// exact is for a string that is useless if cut, such as an id. It is left out if empty.
func (c *codec) exact(name string, s *string) {
	if c.decoding || *s != "" {
		c.string(name, s)
	}
}

// text is for a string whose middle is cut out past the limit. A decoded one says how much is missing.
func (c *codec) text(name string, s *string) {
	if !c.decoding && len(*s) <= c.limit || c.decoding && !c.isObjectWith(name, "cut") {
		c.exact(name, s)
		return
	}
	from, to := visible.RuneStart(*s, c.limit/2), visible.RuneStart(*s, len(*s)-c.limit/2)
	head, cut, tail := (*s)[:from], to-from, (*s)[to:]
	c.object(name, func() {
		c.string("head", &head)
		c.number("cut", &cut)
		c.string("tail", &tail)
	})
	if c.decoding && cut == 0 { // both ends moved back to the same character
		*s = head + tail
	} else if c.decoding {
		*s = fmt.Sprintf("%s[... %d bytes not recorded]%s", head, cut, tail)
	}
}

func (c *codec) isObjectWith(name, key string) bool {
	object, _ := c.members[name].(jsonObject)
	return object[key] != nil
}

// string is for any bytes: those that are not UTF-8 go as base64.
func (c *codec) string(name string, s *string) {
	switch {
	case c.decoding && c.isObjectWith(name, "base64"):
		c.object(name, func() {
			data, err := base64.StdEncoding.DecodeString(member[string](c, "base64"))
			*s = string(data)
			c.check(err)
		})
	case c.decoding:
		*s = member[string](c, name)
	case utf8.ValidString(*s):
		c.write(name, `"`)
		c.buf = append(appendEscaped(c.buf, *s), '"')
	default:
		c.write(name, `{"base64":"`+base64.StdEncoding.EncodeToString([]byte(*s))+`"}`)
	}
}

func appendEscaped(buf []byte, s string) []byte {
	for i := range len(s) {
		switch b := s[i]; {
		case b == '"' || b == '\\':
			buf = append(buf, '\\', b)
		case b == '\n':
			buf = append(buf, '\\', 'n')
		case b < ' ' || b == 0x7f:
			buf = fmt.Appendf(buf, `\u%04x`, b)
		default:
			buf = append(buf, b)
		}
	}
	return buf
}
