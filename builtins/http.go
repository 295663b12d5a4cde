package builtins

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/httpstub"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func (s *set) httpServers() []eval.Builtin {
	return append(methodDocs([]eval.Builtin{(*httpServer)(nil).requestsMethod()}), engine("http",
		eval.Builtin{Name: "route", Params: routeParams, Pure: true, Deep: true, Fn: newRoute},
		eval.Builtin{Name: "serve", Params: "routes, tls", Fn: serve},
		eval.Builtin{Name: "check_requests", Params: "api, expected", Fn: checkRequests}))
}

// An httpServer is what serve() returns. It does not change, so cases and rounds may share it.
type httpServer struct {
	value.Opaque
	stub   *httpstub.Server
	routes []*httpstub.Route
	caFile string
	owner  *world.World
	locate func(*event.Failure) // at the call of serve()
}

func serve(c *eval.Call) (starlark.Value, error) {
	s := &httpServer{owner: c.World(), locate: c.Locator()}
	useTLS := c.Bool("tls")
	var err error
	if s.routes, err = reachableRoutes(c); err != nil {
		return nil, err
	}
	if s.stub, err = httpstub.Start(s.routes, useTLS); err != nil {
		return nil, err
	}
	s.owner.AddServer(s)
	if useTLS {
		err = s.saveAuthority()
	}
	return s, err
}

func (s *httpServer) saveAuthority() (err error) {
	if s.caFile, err = s.owner.Writable(fmt.Sprintf("{{TMPDIR}}/.http/ca-%d.pem", s.stub.Port())); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.caFile), 0o755); err != nil {
		return err
	}
	return os.WriteFile(s.caFile, s.stub.Authority(), 0o644)
}

func (s *httpServer) Type() string   { return "server" }
func (s *httpServer) String() string { return "<server " + s.stub.URL() + ">" }

// Misuse is the advice for a server given where a text is wanted.
func (s *httpServer) Misuse() string { return "use its .url" }

func (s *httpServer) AttrNames() []string { return []string{"ca_file", "port", "requests", "url"} }

func (s *httpServer) Attr(name string) (starlark.Value, error) {
	switch name {
	case "url":
		return starlark.String(s.stub.URL()), nil
	case "port":
		return starlark.MakeInt(s.stub.Port()), nil
	case "requests":
		return eval.Method(s.requestsMethod()), nil
	case "ca_file":
		if s.caFile == "" {
			return nil, errors.New("the server has no ca_file, as it was started without tls = True")
		}
		return starlark.String(s.caFile), nil
	}
	return nil, nil
}

// requestsMethod is also called on a nil server, for its docs.
func (s *httpServer) requestsMethod() eval.Builtin {
	return eval.Builtin{
		Name: "api.requests",
		Doc: `Returns the requests so far of a server from serve() in http.star, oldest first.

Each has method, path, query, target, headers and body. query is a dict, with a list for a
name that is repeated. target is the path and the query as sent. headers takes a name in any case.`,
		Fn: func(*eval.Call) (starlark.Value, error) {
			requests, err := s.stub.Requests()
			if err != nil {
				return nil, requestsLost(err)
			}
			return starlark.NewList(tupleOf(requests, requestValue)), nil
		},
	}
}

func requestsLost(why error) *event.Failure {
	return eval.PastLimit("the server has not kept all it was sent: " + why.Error())
}

// Close stops the server, and fails if it was sent something that no route answered.
func (s *httpServer) Close() error {
	s.stub.Close()
	seen := s.stub.Summary()
	if seen.Lost != nil {
		f := requestsLost(seen.Lost)
		s.locate(f)
		s.owner.Warn(f.Pos, f.Message)
	}
	if seen.UnmatchedCount == 0 {
		return nil
	}
	f := &event.Failure{Kind: event.KindError, Message: "the server has no route for " + seen.FirstUnmatched.What}
	if seen.UnmatchedCount > 1 {
		f.Message += ", nor for " + phrase.Count(seen.UnmatchedCount-1, "later request")
	}
	if hint := seen.FirstUnmatched.Hint; hint != "" {
		f.Notes = append(f.Notes, event.Note{Label: "cause", Text: hint})
	}
	if len(s.routes) > 0 {
		f.Notes = append(f.Notes, event.Note{Label: "routes", Text: describeRoutes(s.routes)})
	}
	if pattern := seen.FirstUnmatched.Pattern; pattern != "" {
		const hint = "if the request is meant, add route(%q, status = 404) or another answer"
		f.Notes = append(f.Notes, phrase.Hintf(hint, pattern))
	}
	s.locate(f)
	return f
}

// Notes lists the last requests.
func (s *httpServer) Notes() []event.Note {
	seen := s.stub.Summary()
	lines := seen.Recent
	if seen.Earlier > 0 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("(%d earlier)", seen.Earlier))
	} else if len(lines) == 0 {
		lines = []string{"none"}
	}
	return []event.Note{{Label: "requests to " + s.stub.URL(), Text: strings.Join(lines, "\n")}}
}

func checkRequests(c *eval.Call) (starlark.Value, error) {
	s, ok := c.Value("api").(*httpServer)
	if !ok {
		c.WrongType("api", "a server from serve()", c.Value("api"))
	}
	if !c.Given("expected") {
		c.WrongType("expected", "a list of strings", starlark.None)
	}
	want := c.Texts("expected")
	for _, line := range want {
		if err := httpstub.CheckRequestLine(line); err != nil {
			_ = c.Invalid("expected", "holds %q, which %v", line, err)
		}
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	requests, err := s.stub.Requests()
	if errors.Is(err, httpstub.ErrRequestsLost) {
		return nil, requestsLost(err)
	}
	got := make([]string, len(requests))
	same := 0 // the length of the matching prefix
	for i, r := range requests {
		if got[i] = r.String(); i < len(want) && r.Is(want[i]) {
			if got[i] = want[i]; same == i {
				same++
			}
		}
	}
	if same == max(len(got), len(want)) {
		c.World().Checked("the server got " + phrase.Count(len(got), "request"))
		return nil, nil
	}
	differing := func(lines []string) string { return append(slices.Clip(lines), "none")[same] }
	return nil, &event.Failure{
		Kind:    event.KindCheck,
		Message: fmt.Sprintf("request %d: got %s, want %s", same+1, differing(got), differing(want)),
		Diff:    explain.Lines(strings.Join(append(want, ""), "\n"), strings.Join(append(got, ""), "\n")).Diff,
	}
}
