package httpstub

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A Request is what a client has sent. Its Header is shared, and must not be changed.
type Request struct {
	Method string
	Target string // the path and the query, as sent
	Path   string // decoded
	Header http.Header
	Body   string
}

func newRequest(r *http.Request) Request {
	header := r.Header.Clone()
	// net/http takes these two out.
	if r.Host != "" {
		header.Set("Host", r.Host)
	}
	if r.TransferEncoding != nil {
		header["Transfer-Encoding"] = r.TransferEncoding
	}
	target := r.RequestURI
	if r.URL.IsAbs() { // as sent to a proxy
		target = r.URL.RequestURI()
	}
	return Request{Method: r.Method, Target: target, Path: r.URL.Path, Header: header}
}

func (r Request) String() string { return r.Method + " " + r.Target }

func (r Request) headSize() int {
	size := len(r.Method) + len(r.Target)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value) + len(": \r\n")
		}
	}
	return size
}

// Query returns the decoded parameters of the query.
func (r Request) Query() url.Values {
	_, query, _ := strings.Cut(r.Target, "?")
	return parseQuery(query)
}

// parseQuery keeps the pairs that url.ParseQuery drops: those with a semicolon or a bad escape.
func parseQuery(query string) url.Values {
	values := url.Values{}
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "+", " "), "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			values.Add(unescape(name), unescape(value))
		}
	}
	return values
}

// CheckRequestLine refuses a text that is not of the form that Request.Is takes.
func CheckRequestLine(line string) error {
	method, target, _ := strings.Cut(line, " ")
	if method == "" || target == "" || strings.Contains(method, "/") {
		return errors.New(`is not a method and a path, as in "GET /items/7"`)
	}
	return nil
}

// Is reports whether r has the method and the path of a line such as "GET /items?page=2", and its
// query too if the line has a "?". Neither escapes nor the order of different parameters count.
func (r Request) Is(line string) bool {
	method, target, _ := strings.Cut(line, " ")
	path, query, hasQuery := strings.Cut(target, "?")
	ownPath, _, _ := strings.Cut(r.Target, "?")
	sameSegment := func(a, b string) bool { return unescape(a) == unescape(b) }
	return method == r.Method && slices.EqualFunc(strings.Split(path, "/"), strings.Split(ownPath, "/"), sameSegment) &&
		(!hasQuery || maps.EqualFunc(parseQuery(query), r.Query(), slices.Equal))
}
