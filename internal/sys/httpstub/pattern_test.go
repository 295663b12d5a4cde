package httpstub

import (
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestABadPatternNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "must be a path", "GET": "must be a path", "/a b": "must be a path",
		"get /a": "mean GET?", "PSOT /a": "mean POST?", "GET/a": `mean "GET /a"?`, "GET /a ": `mean "GET /a"?`,
		"items": `mean "/items"?`, "GET v1.2/a": `mean "GET /v1.2/a"?`, "GET https://a.test/b": `mean "GET /b"?`,
		"localhost:80/a": "has a port", "/a?b=1": `mean "/a"?`, "/a//b": "can fit no request",
		"GET /a/../b": "is not valid", "/{a}/{a}": "duplicate wildcard", "/{a...}/b": "is not valid",
	} {
		if _, err := ParsePattern(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestUnusualPatternsAreAccepted(t *testing.T) {
	for _, text := range []string{
		"/", "/{$}", "PROPFIND /a/", "a.test/b", "GET 127.0.0.1/", "GET /a b", "/café", "/a%2Fb", "/100%", "/%3F",
		"GET\t/a", "/a:b/{c}/{d...}", "CONNECT /",
	} {
		if _, err := ParsePattern(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestCoversAgreesWithTryingEveryRequest(t *testing.T) {
	paths := []string{""}
	for i := 0; strings.Count(paths[i], "/") < 4; i++ {
		paths = append(paths, paths[i]+"/a", paths[i]+"/b", paths[i]+"/c")
	}
	var requests []*http.Request
	for _, method := range []string{"GET", "HEAD", "PUT", "POST"} {
		for _, path := range paths {
			requests = append(requests, &http.Request{Method: method, URL: &url.URL{Path: path + "/"}})
			if path != "" {
				requests = append(requests, &http.Request{Method: method, URL: &url.URL{Path: path}})
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	pattern := func() *Pattern {
		return must(ParsePattern(pick("", "", "GET ", "HEAD ", "PUT ") + pick("", "/a", "/{x}") +
			pick("", "/b", "/{y}") + pick("/", "/{$}", "/{rest...}", "/a", "/{z}")))
	}
	for range 400 {
		p, q := pattern(), pattern()
		want := !slices.ContainsFunc(requests, func(r *http.Request) bool { return q.fits(r) && !p.fits(r) })
		if p.Covers(q) != want {
			t.Errorf("%q covers %q: want %v", p, q, want)
		}
	}
}
