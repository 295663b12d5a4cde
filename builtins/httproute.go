package builtins

import (
	"fmt"
	"net/http"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/httpstub"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const routeParams = "pattern, status=200, headers={}, body=None, json=None, times=None, delay=None, drop=False"

// An httpRoute is what route() returns.
type httpRoute struct {
	value.Opaque
	route  httpstub.Route
	locate func(*event.Failure) // at the call of route()
}

func (r *httpRoute) Type() string   { return "route" }
func (r *httpRoute) String() string { return "<route " + r.route.Pattern.String() + ">" }

func newRoute(c *eval.Call) (starlark.Value, error) {
	r := httpstub.Route{
		Status: c.Int("status", 0), Body: c.Text("body"), Times: c.Int("times", 1), Delay: c.Duration("delay"),
		Drop: c.Bool("drop"),
	}
	text, headers := c.Text("pattern"), c.Entries("headers")
	var err error
	if r.Pattern, err = httpstub.ParsePattern(text); err != nil {
		return nil, c.Invalid("pattern", "%q %v", text, err)
	}
	if c.Given("json") {
		if r.Body, err = value.EncodeJSON(plain(c, "json"), unchanged); err != nil {
			return nil, c.Invalid("json", "cannot be encoded: %v", err)
		}
	}
	switch {
	case r.Status < 200 || r.Status > 599:
		return nil, c.Invalid("status", "must be from 200 to 599, not %d", r.Status)
	case c.Given("json") && c.Given("body"):
		return nil, c.Invalid("json", "cannot be given with body")
	case r.Body != "" && (r.Status == http.StatusNoContent || r.Status == http.StatusNotModified):
		return nil, c.Invalid("status", "%d allows no body", r.Status)
	case r.Drop && (r.Status != http.StatusOK || r.Body != "" || len(headers) > 0):
		return nil, c.Invalid("drop", "sends no answer, so it cannot be given with status, headers, body or json")
	}
	for _, header := range headers {
		values, isList := eval.Items(header.Value)
		if !isList {
			values = []starlark.Value{header.Value}
		}
		for _, v := range values {
			if !value.IsText(v) {
				return nil, c.Invalid("headers", "must give %q a string or a list, not %s", header.Key, v.Type())
			}
			if err := r.AddHeader(header.Key, value.Text(v)); err != nil {
				return nil, c.Invalid("headers", "cannot have %q: %v", header.Key, err)
			}
		}
	}
	if c.Given("json") && !r.HasHeader("Content-Type") {
		err = r.AddHeader("Content-Type", "application/json")
	}
	return &httpRoute{route: r, locate: c.Locator()}, err
}

// reachableRoutes returns the argument for routes, unless one of them can never answer.
func reachableRoutes(c *eval.Call) ([]*httpstub.Route, error) {
	items, _ := eval.Items(c.Value("routes"))
	if len(items) > httpstub.MaxRoutes {
		return nil, eval.PastLimit("serve: the routes are past the limit of 1,000")
	}
	routes := make([]*httpstub.Route, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case *httpRoute:
			routes[i] = &item.route
		case *starlark.List, starlark.Tuple:
			return nil, c.Invalid("routes", "must each come from route(); spread a list with serve(*routes)")
		default:
			return nil, c.Invalid("routes", "must each come from route(), not be a %s", item.Type())
		}
	}
	shadowed, by, found := httpstub.FindShadowed(routes)
	if !found {
		return routes, c.Err()
	}
	f := eval.Mistake(fmt.Sprintf("serve: route %d, %q, can never answer, as route %d, %q, takes all its requests",
		shadowed+1, routes[shadowed].Pattern, by+1, routes[by].Pattern),
		fmt.Sprintf("give route %d times = 1, or put it later", by+1))
	items[shadowed].(*httpRoute).locate(f)
	return nil, f
}

func describeRoutes(routes []*httpstub.Route) string {
	lines := make([]string, len(routes))
	for i, r := range routes {
		if lines[i] = r.Pattern.String(); r.Times > 0 {
			lines[i] += " (" + phrase.Count(r.Times, "time") + ")"
		}
	}
	return strings.Join(lines, "\n")
}
