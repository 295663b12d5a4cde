// Package httpstub is an HTTP server on the loopback interface that gives scripted answers and records its requests.
package httpstub

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Server answers each request by the first route that fits it and is not used up. It is safe for concurrent use.
type Server struct {
	routes    []*Route
	address   *net.TCPAddr
	tls       *tls.Config // nil for plain HTTP
	authority []byte
	http      http.Server
	log       requestLog
	running   sync.WaitGroup // the accepting goroutine and the connections

	mu    sync.Mutex
	used  []int // by route
	conns map[*conn]bool
}

// Start listens on a port of 127.0.0.1 that the system chooses. The caller must call Close.
func Start(routes []*Route, useTLS bool) (_ *Server, err error) {
	s := &Server{routes: routes, used: make([]int, len(routes)), conns: map[*conn]bool{}}
	if useTLS {
		if s.tls, s.authority, err = newTLSConfig(); err != nil {
			return nil, fmt.Errorf("cannot make a certificate: %w", err)
		}
	}
	socket, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: loopback()})
	if err != nil {
		return nil, err
	}
	s.address = socket.Addr().(*net.TCPAddr)
	s.http = http.Server{
		Handler:   http.HandlerFunc(s.answer),
		ConnState: s.track,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, c)
		},
		ErrorLog:                     log.New(io.Discard, "", 0), // the default writes into the report
		DisableGeneralOptionsHandler: true,
	}
	s.running.Go(func() { _ = s.http.Serve(listener{socket, s}) }) // it retries what can be, and ends with Close
	return s, nil
}

func loopback() net.IP { return net.IPv4(127, 0, 0, 1) }

// Port is the port on which the server listens.
func (s *Server) Port() int { return s.address.Port }

// URL is the server's address, without a last slash.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.address.String()
	}
	return "http://" + s.address.String()
}

// Authority is the certificate, in PEM, that clients must trust. It is nil without TLS.
func (s *Server) Authority() []byte { return s.authority }

// Requests returns the requests so far, oldest first. With ErrBodiesLost, all but their bodies is complete.
func (s *Server) Requests() ([]Request, error) {
	s.drain()
	return s.log.requests()
}

// Summary says what the server has seen. It may be called after Close.
func (s *Server) Summary() Summary { return s.log.summarize() }

// Close records what has been sent, cuts all connections, and waits for the server's goroutines.
func (s *Server) Close() {
	s.drain()
	_ = s.http.Close() // its only error is the listener's, which is gone either way
	s.running.Wait()
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	c := r.Context().Value(connKey{}).(*conn)
	c.handled.Store(true)
	route, entry := s.dispatch(r)
	_, err := io.Copy(entry, r.Body)
	if err != nil {
		entry.setOutcome("its body broke off: " + err.Error())
	}
	c.recorded.Store(true)
	c.lastRead.Store(nil)
	switch {
	case err != nil:
	case route == nil:
		http.Error(w, "starcheck: no route for "+entry.what, http.StatusNotImplemented)
		return
	case wait(r.Context(), route.Delay, entry) && !route.Drop:
		route.write(w)
		return
	}
	panic(http.ErrAbortHandler) // net/http's way to cut a connection
}

// dispatch chooses the route, which may be nil, and logs the request. One lock keeps the two in the same order.
func (s *Server) dispatch(r *http.Request) (*Route, *entry) {
	request := newRequest(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, route := range s.routes {
		if (route.Times == 0 || s.used[i] < route.Times) && route.Pattern.fits(r) {
			s.used[i]++
			if route.Drop {
				return route, s.log.add(request, "dropped")
			}
			return route, s.log.add(request, strconv.Itoa(route.Status))
		}
	}
	s.log.addUnmatched(func() Unmatched {
		return Unmatched{What: request.String(), Hint: s.explainMiss(r), Pattern: patternFor(r)}
	})
	return nil, s.log.add(request, "no route")
}

// wait reports whether the delay has passed with the client still there.
func wait(ctx context.Context, delay time.Duration, e *entry) bool {
	if delay == 0 {
		return true
	}
	outcome := e.outcome // only this goroutine writes it
	e.setOutcome(fmt.Sprintf("not answered: its delay of %v had not passed", delay))
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		e.setOutcome(outcome)
		return true
	}
}

// explainMiss names the route that came nearest to a request that none has taken, or returns "".
func (s *Server) explainMiss(r *http.Request) string {
	for _, route := range s.routes {
		if route.Pattern.fits(r) {
			return fmt.Sprintf("%q was used up after %s", route.Pattern, phrase.Count(route.Times, "request"))
		}
	}
	var patterns []string
	for _, route := range s.routes {
		if why := route.Pattern.nearMiss(r); why != "" {
			return why
		}
		patterns = append(patterns, route.Pattern.text)
	}
	if near := suggest.Nearest(r.Method+" "+r.URL.Path, patterns); near != "" {
		return fmt.Sprintf("the nearest route is %q", near)
	}
	return ""
}
