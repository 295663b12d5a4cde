package httpstub

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// MaxRoutes bounds a server's routes, each of which is compared with all before it.
const MaxRoutes = 1000

// A Route is a scripted answer. Servers only read it, so several may share one.
type Route struct {
	Pattern *Pattern
	Status  int
	Body    string
	Times   int // how many requests it answers; 0 is no limit
	Delay   time.Duration
	Drop    bool // cut the connection in place of an answer

	header http.Header
}

// AddHeader adds a header to the answer, whose Body must be set already.
func (r *Route) AddHeader(name, value string) error {
	if name == "" || strings.ContainsFunc(name, func(c rune) bool {
		return c <= ' ' || c > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, c)
	}) {
		return errors.New("that is not a header's name")
	}
	if strings.ContainsFunc(value, func(c rune) bool { return c < ' ' && c != '\t' || c == 0x7f }) {
		return errors.New("its value has a line break or another control character")
	}
	if strings.EqualFold(name, "Content-Length") {
		if n, err := strconv.Atoi(value); err != nil || n < len(r.Body) {
			return fmt.Errorf("it must be a number no less than the body's length, %d", len(r.Body))
		}
	}
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Add(name, value)
	return nil
}

// HasHeader reports whether a header of that name, in any case, has been added.
func (r *Route) HasHeader(name string) bool { return r.header.Values(name) != nil }

// FindShadowed returns the first route that can never answer, and the earlier one that takes all its requests.
func FindShadowed(routes []*Route) (shadowed, by int, found bool) {
	for i, route := range routes {
		for j, earlier := range routes[:i] {
			if earlier.Times == 0 && earlier.Pattern.Covers(route.Pattern) {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

func (r *Route) write(w http.ResponseWriter) {
	header := w.Header()
	header["Date"] = nil // it would differ from run to run
	if !r.HasHeader("Transfer-Encoding") {
		header.Set("Content-Length", strconv.Itoa(len(r.Body)))
	}
	maps.Copy(header, r.header.Clone())
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body) // a client may leave early
}
