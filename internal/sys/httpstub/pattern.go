package httpstub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Pattern selects requests by the rules of http.ServeMux.
type Pattern struct {
	text, method, host, path string
	mux                      *http.ServeMux // holds only this pattern, so that order decides between patterns
	samples                  []*http.Request
}

// matched tells a pattern's own handler from ServeMux's redirects and its 404 and 405 answers.
type matched struct{ http.Handler }

// ParsePattern refuses a pattern that ServeMux does, or that no request could fit.
func ParsePattern(text string) (*Pattern, error) {
	p, rest := &Pattern{text: text, mux: http.NewServeMux()}, text
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		p.method, rest = text[:i], strings.TrimLeft(text[i:], " \t")
	}
	p.host, _, _ = strings.Cut(rest, "/")
	p.path = rest[len(p.host):]
	if err := cmp.Or(p.findMistake(), p.register()); err != nil {
		return nil, err
	}
	if p.samples = p.makeSamples(); !p.Covers(p) {
		return nil, errors.New(`can fit no request, as its path has "//", "." or ".."`)
	}
	return p, nil
}

func (p *Pattern) String() string { return p.text }

// findMistake detects patterns that ServeMux would read differently from what their author meant.
func (p *Pattern) findMistake() error {
	withPath := func(path string) string { return strings.TrimSpace(p.method + " " + path) }
	switch method := intendedMethod(p.method); {
	case p.text != strings.TrimSpace(p.text):
		return fmt.Errorf("has space around it; did you mean %q?", strings.TrimSpace(p.text))
	case p.host == "" && p.path == "", strings.Contains(p.method, "/"), p.path == "" && isMethod(p.host):
		return errors.New(`must be a path, or a method and a path, as in "GET /items/{id}"`)
	case method != p.method:
		return fmt.Errorf("has the unknown method %s; did you mean %s?", p.method, method)
	case strings.HasSuffix(p.host, ":") && strings.HasPrefix(p.path, "//"):
		_, path, _ := strings.Cut(p.path[2:], "/")
		return fmt.Errorf("holds a URL, not a path; did you mean %q?", withPath("/"+path))
	case p.method == "" && isMethod(p.host):
		return fmt.Errorf("has no space after its method; did you mean %q?", p.host+" "+p.path)
	case strings.Contains(p.host, ":") && p.path != "":
		return fmt.Errorf("has a port, which is never matched; did you mean %q?", withPath(p.path))
	case p.host != "" && (p.path == "" || !isHost(p.host)):
		return fmt.Errorf(`has a path that does not start with "/"; did you mean %q?`, withPath("/"+p.host+p.path))
	case strings.ContainsAny(p.path, "?#"):
		return fmt.Errorf("has a query or a fragment, but a route fits only method and path; did you mean %q?",
			withPath(p.host+p.path[:strings.IndexAny(p.path, "?#")]))
	}
	return nil
}

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE"}

func isMethod(word string) bool { return slices.Contains(methods, word) }

// intendedMethod corrects the case of a method, and a typo in a common one. Others, such as PROPFIND, stay.
func intendedMethod(word string) string {
	word = strings.ToUpper(word)
	near := slices.IndexFunc(methods, func(method string) bool { return suggest.Distance(word, method) == 1 })
	if isMethod(word) || near < 0 {
		return word
	}
	return methods[near]
}

// isHost tells "api.example.com" from the first segment of a path such as "v1.2/items".
func isHost(word string) bool {
	_, err := netip.ParseAddr(word)
	dot := strings.LastIndexByte(word, '.')
	return err == nil || word == "localhost" || dot > 0 && strings.Trim(word[dot+1:], "0123456789") != ""
}

// register turns the panic with which ServeMux refuses a pattern into an error.
func (p *Pattern) register() (err error) {
	defer func() {
		if refusal := recover(); refusal != nil {
			cause := strings.TrimPrefix(fmt.Sprint(refusal), fmt.Sprintf("parsing %q: ", p.text))
			err = errors.New("is not valid: " + cause)
		}
	}()
	p.mux.Handle(p.text, matched{})
	return nil
}

func (p *Pattern) fits(r *http.Request) bool {
	handler, _ := p.mux.Handler(r)
	_, ok := handler.(matched)
	return ok
}

// makeSamples returns requests that fit p, in which each wildcard is filled with a word that no pattern
// contains. A pattern that fits them all therefore fits whatever p does.
func (p *Pattern) makeSamples() (samples []*http.Request) {
	const other = "\x00other"
	segments, open := strings.Split(p.path, "/"), strings.HasSuffix(p.path, "/")
	for i, segment := range segments {
		switch {
		case segment == "{$}":
			segments[i] = ""
		case strings.HasSuffix(segment, "...}"):
			segments[i], open = "", true
		case strings.HasPrefix(segment, "{"):
			segments[i] = url.PathEscape(other)
		default:
			segments[i] = url.PathEscape(unescape(segment))
		}
	}
	paths := []string{strings.Join(segments, "/")}
	if open {
		paths = append(paths, paths[0]+"a/b")
	}
	for _, path := range paths {
		samples = append(samples, &http.Request{
			Method: cmp.Or(p.method, other), Host: p.host, URL: &url.URL{Path: unescape(path), RawPath: path},
		})
	}
	return samples
}

// Covers reports whether p fits every request that other does.
func (p *Pattern) Covers(other *Pattern) bool {
	return !slices.ContainsFunc(other.samples, func(r *http.Request) bool { return !p.fits(r) })
}

// nearMiss says why a request that p does not fit was probably meant for it, or returns "".
func (p *Pattern) nearMiss(r *http.Request) string {
	asOwn := *r
	asOwn.Method = cmp.Or(p.method, r.Method)
	if p.fits(&asOwn) {
		return fmt.Sprintf("%q has another method", p.text)
	}
	if _, redirectsTo := p.mux.Handler(r); redirectsTo != "" {
		return fmt.Sprintf(`%q would fit but for a last "/", or a "//", "." or ".." in the path`, p.text)
	}
	return ""
}

// patternFor returns a pattern for just the method and the path of r, or "" if none fits it.
func patternFor(r *http.Request) string {
	text := r.Method + " " + r.URL.EscapedPath()
	if strings.HasSuffix(text, "/") {
		text += "{$}"
	}
	if p, err := ParsePattern(text); err != nil || !p.fits(r) {
		return ""
	}
	return text
}

// unescape decodes a part of a path. As in ServeMux, one with a bad escape stands for itself.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
