package httpstub

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func route(pattern string, status, times int) *Route {
	return &Route{Pattern: must(ParsePattern(pattern)), Status: status, Times: times}
}

// start returns a server and a client that trusts it and follows no redirect.
func start(t *testing.T, useTLS bool, routes ...*Route) (*Server, func(method, path string) int) {
	t.Helper()
	s := must(Start(routes, useTLS))
	t.Cleanup(s.Close)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(s.Authority())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	t.Cleanup(transport.CloseIdleConnections)
	return s, func(method, path string) int {
		answer := must(transport.RoundTrip(must(http.NewRequest(method, s.URL()+path, http.NoBody))))
		must(io.Copy(io.Discard, answer.Body))
		_ = answer.Body.Close()
		return answer.StatusCode
	}
}

// send writes text to s, and leaves without reading.
func send(s *Server, text string) {
	c := must(net.Dial("tcp4", s.address.String()))
	_, _ = io.WriteString(c, text) // the server may refuse it midway
	_ = c.Close()
}

func TestItListensOnLoopbackUntilClosed(t *testing.T) {
	s, _ := start(t, false)
	if !s.address.IP.IsLoopback() {
		t.Errorf("it listens on %v", s.address)
	}
	idle := must(net.Dial("tcp4", s.address.String()))
	s.Close()
	if _, err := idle.Read(make([]byte, 1)); err == nil || s.Summary().UnmatchedCount > 0 {
		t.Errorf("an idle connection got %v, and left %+v", err, s.Summary())
	}
	_ = idle.Close()
}

func TestTimesIsExactForClientsAtOnce(t *testing.T) {
	for _, useTLS := range []bool{false, true} {
		s, ask := start(t, useTLS, route("/", 503, 7), route("/", 200, 0))
		var busy atomic.Int32
		var clients sync.WaitGroup
		for range 30 {
			clients.Go(func() {
				if ask("GET", "/") == 503 {
					busy.Add(1)
				}
			})
		}
		clients.Wait()
		if got := len(must(s.Requests())); got != 30 || busy.Load() != 7 || s.Summary().UnmatchedCount > 0 {
			t.Errorf("%d requests, %d of them busy: %+v", got, busy.Load(), s.Summary())
		}
	}
}

func TestServeMuxAnswersNothingByItself(t *testing.T) {
	s, ask := start(t, false, route("GET /dir/", 200, 0), route("PUT /a", 200, 0))
	for i, path := range []string{"/dir", "/dir//x", "/dir/../dir/", "/a", "/none"} {
		if status := ask("GET", path); status != 501 || s.Summary().UnmatchedCount != i+1 {
			t.Errorf("%s: status %d, %+v", path, status, s.Summary())
		}
	}
}

func TestWhatNetHTTPRefusesIsAStray(t *testing.T) {
	const good = "GET / HTTP/1.1\r\nHost: a\r\n"
	for name, text := range map[string]string{
		"not HTTP": "hello\r\n\r\n", "no host": "GET / HTTP/1.1\r\n\r\n", "TLS": "\x16\x03\x01",
		"an expectation": good + "Expect: rain\r\n\r\n", "the whole server": "OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n",
		"huge headers": good + "A: " + strings.Repeat("a", 2<<20) + "\r\n\r\n",
		"a later one":  good + "\r\nhello\r\n\r\n",
	} {
		s, _ := start(t, false, route("/", 200, 1))
		c := must(net.Dial("tcp4", s.address.String()))
		_, _ = io.WriteString(c, text)
		_ = c.(*net.TCPConn).CloseWrite()
		_, _ = io.Copy(io.Discard, c)
		if _ = c.Close(); s.Summary().UnmatchedCount != 1 {
			t.Errorf("%s: %+v", name, s.Summary())
		}
	}
	s, _ := start(t, true, route("/", 200, 0))
	send(s, good+"\r\n")
	if s.Close(); !strings.Contains(s.Summary().FirstUnmatched.Hint, "only HTTPS") {
		t.Errorf("plain HTTP: %+v", s.Summary())
	}
}

func TestARequestIsSeenThoughItsClientDidNotWait(t *testing.T) {
	s, _ := start(t, false, route("/", 200, 0))
	for i := range 100 {
		send(s, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi")
		if got := must(s.Requests()); len(got) != i+1 || got[i].Body != "hi" {
			t.Fatalf("request %d is missing or incomplete among %d", i+1, len(got))
		}
	}
}

func TestTheLogIsWholeUpToEachLimitAndSaysSoPastIt(t *testing.T) {
	big := strings.Repeat("a", 1<<20)
	for _, limit := range []struct {
		fit  int
		add  func(*requestLog)
		want error
	}{
		{maxRequests, func(l *requestLog) { l.add(Request{}, "") }, ErrRequestsLost},
		{maxHeadBytes >> 20, func(l *requestLog) { l.add(Request{Target: big}, "") }, ErrRequestsLost},
		{maxBodyBytes >> 20, func(l *requestLog) { must(io.WriteString(l.add(Request{}, ""), big)) }, ErrBodiesLost},
	} {
		var l requestLog
		for range limit.fit {
			limit.add(&l)
		}
		if got, err := l.requests(); len(got) != limit.fit || err != nil {
			t.Errorf("kept %d of %d: %v", len(got), limit.fit, err)
		}
		limit.add(&l)
		if _, err := l.requests(); !errors.Is(err, limit.want) || len(l.summarize().Recent) != maxRecent {
			t.Errorf("past %d: got %v, want %v", limit.fit, err, limit.want)
		}
	}
}
