package match

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The English names of months and days, whole or cut to three letters.
const (
	MonthExpr = `Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|` +
		`Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?`
	WeekdayExpr = `(?:Mon|Fri|Sun)(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Sat(?:urday)?`
)

const (
	month    = `(?:` + MonthExpr + `)`
	weekday  = `(?:` + WeekdayExpr + `)`
	dayTime  = `(?:[01]?\d|2[0-3]):[0-5]\d(?::(?:[0-5]\d|60)(?:[.,]\d+)?)?(?: ?[AP]M)?`
	zone     = `(?:[A-Z]{1,5}|[-+]\d{2,4})`
	hexDigit = `[0-9a-fA-F]`
	pathByte = `[^\s"']`
	date     = `\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])`
	clock    = `(?:[01]\d|2[0-3]):[0-5]\d`
	semverID = `[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`
)

var builtIn = map[string]string{
	"any":          `.+`,
	"number":       `-?\d+`,
	"float":        `-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?`,
	"word":         `[\pL\pM\pN_]+`,
	"hex":          `(?:0[xX])?` + hexDigit + `+`,
	"hash8":        hexDigit + `{8}`,
	"hash64":       hexDigit + `{64}`,
	"uuid":         hexDigit + `{8}(?:-` + hexDigit + `{4}){3}-` + hexDigit + `{12}`,
	"path":         pathByte + `*(?:/` + pathByte + `*|\.[A-Za-z]\w*)`,
	"url":          `[A-Za-z][A-Za-z0-9+.-]*://[^\s"<>]+`,
	"duration":     `-?(?:\d+(?:\.\d+)?(?:ns|us|µs|μs|ms|s|m|h|d))+`,
	"date":         date,
	"timestamp":    date + `[Tt ]` + clock + `:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[-+]` + clock + `)`,
	"timestamp_ms": `\d{13,}`,
	"time":         dayTime,
	"month":        month,
	"month_day":    month + ` +\d\d?`,
	"weekday":      weekday,
	"ctime":        weekday + ` ` + month + ` +\d\d? ` + dayTime + `(?: ` + zone + `)? \d{4}(?: [-+]\d{4})?`,
	"rfc1123":      weekday + `, \d\d? ` + month + ` \d{4} ` + dayTime + ` ` + zone,
	"semver":       `v?\d+\.\d+\.\d+(?:-` + semverID + `)?(?:\+` + semverID + `)?`,
}

// A Library holds the named patterns and caches compiled regular expressions.
// It is safe for concurrent use.
type Library struct {
	named      map[string]string
	configured []string // sorted
	regexps    Cache[*regexp.Regexp]
	fragments  Cache[*fragment]
}

// NewLibrary returns the built-in named patterns together with the configured
// ones, which replace built-in ones of the same name.
func NewLibrary(configured map[string]string) (*Library, error) {
	l := &Library{named: maps.Clone(builtIn)}
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		expr := configured[name]
		switch {
		case !isName(name):
			return nil, fmt.Errorf("pattern name %q must be ASCII letters, digits and _, and not start with a digit",
				name)
		case slices.Contains([]string{"WORK", "HOME", "TMPDIR", "ROOT", "BIN"}, name):
			return nil, fmt.Errorf("pattern name %q is taken: {{%s}} is a directory", name, name)
		case expr == "":
			return nil, fmt.Errorf("pattern %q is empty", name)
		}
		if _, err := l.fragment(expr); err != nil {
			return nil, fmt.Errorf("pattern %q: %w", name, err)
		}
		l.named[name], l.configured = expr, append(l.configured, name)
	}
	return l, nil
}

// Configured returns the names of the project's own patterns, sorted.
func (l *Library) Configured() []string { return slices.Clone(l.configured) }

// Expr returns the regular expression of a named pattern, or "".
func (l *Library) Expr(name string) string { return l.named[name] }

// Regexp compiles expr, or finds it in the cache.
func (l *Library) Regexp(expr string) (*regexp.Regexp, error) {
	return l.regexps.Get(expr, regexp.Compile)
}

// shorten cuts a text that goes into a message.
func shorten(text string) string {
	const most = 120
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// A compiled expression takes a few KiB, and more the longer its source is.
const (
	maxCacheEntries = 4096
	maxCacheBytes   = 1 << 20
)

// A Cache holds compiled expressions by their source, and starts afresh when it is full. It is safe for
// concurrent use.
type Cache[T any] struct {
	mu      sync.Mutex
	entries map[string]T
	bytes   int
}

// Get returns the value for key, calling build if it has none.
func (c *Cache[T]) Get(key string, build func(string) (T, error)) (T, error) {
	c.mu.Lock()
	value, ok := c.entries[key]
	c.mu.Unlock()
	if ok {
		return value, nil
	}
	key = strings.Clone(key) // a slice of a large text would keep all of it alive
	value, err := build(key)
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxCacheEntries || c.bytes > maxCacheBytes {
		c.entries, c.bytes = map[string]T{}, 0
	}
	c.entries[key] = value
	c.bytes += len(key)
	return value, nil
}
