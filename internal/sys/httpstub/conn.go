package httpstub

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// drainIdleTime is how long a connection may be silent before its request is no longer waited for.
	drainIdleTime = 250 * time.Millisecond
	// maxDrainTime ends the wait for clients that never stop sending.
	maxDrainTime = time.Second
	// tlsHandshakeRecord is the first byte that a TLS client sends.
	tlsHandshakeRecord = 0x16
)

// A listener wraps each connection in a conn, after any TLS layer.
type listener struct {
	net.Listener
	server *Server
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if l.server.tls != nil {
		accepted = tls.Server(accepted, l.server.tls)
	}
	return &conn{Conn: accepted, server: l.server}, nil
}

// A conn logs the errors that net/http handles without calling the handler, such as a malformed request.
type conn struct {
	net.Conn
	server   *Server
	started  atomic.Bool               // Read has been called
	handled  atomic.Bool               // the current request has reached the handler
	recorded atomic.Bool               // its body has been read too
	lastRead atomic.Pointer[time.Time] // nil unless a request may be on its way
}

// connKey finds a request's conn in its context.
type connKey struct{}

func (c *conn) expectRequest() { c.lastRead.Store(new(time.Now())) }

func (c *conn) Read(data []byte) (int, error) {
	first := !c.started.Swap(true)
	secure, isTLS := c.Conn.(*tls.Conn)
	if first && isTLS && !c.handshake(secure) {
		return 0, io.EOF
	}
	n, err := c.Conn.Read(data)
	if first && !isTLS && n > 0 && data[0] == tlsHandshakeRecord {
		c.refuse("an HTTPS connection", "the server speaks plain HTTP")
		return 0, io.EOF
	}
	if n > 0 && !c.recorded.Load() {
		c.expectRequest()
	}
	return n, err
}

// handshake reports whether TLS was agreed. A client that rejects the certificate sends no request, so it
// is logged but not counted as unmatched.
func (c *conn) handshake(secure *tls.Conn) bool {
	err := secure.Handshake()
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && header.Conn != nil {
		c.refuse("a connection without TLS", "the server speaks only HTTPS")
	} else if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) {
		c.server.log.addEvent("a TLS handshake", "failed, as when the client has not been given ca_file: "+err.Error())
	}
	return err == nil
}

// Write logs a response that no handler wrote, which is net/http's rejection of a malformed request.
func (c *conn) Write(data []byte) (int, error) {
	if !c.handled.Swap(true) {
		statusLine, _, _ := strings.Cut(string(data), "\r\n")
		_, status, _ := strings.Cut(statusLine, " ")
		c.refuse("a request that could not be read", status)
	}
	return c.Conn.Write(data)
}

func (c *conn) refuse(what, why string) {
	c.server.log.addEvent(what, why)
	c.server.log.addUnmatched(func() Unmatched { return Unmatched{What: what, Hint: why} })
}

func (s *Server) track(accepted net.Conn, state http.ConnState) {
	c := accepted.(*conn)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch state {
	case http.StateNew:
		c.expectRequest()
		s.conns[c] = true
		s.running.Add(1)
	case http.StateIdle:
		c.handled.Store(false)
		c.recorded.Store(false)
	case http.StateClosed:
		delete(s.conns, c)
		s.running.Done()
	}
}

// drain waits until all that clients have sent is in the log. A client may have exited without waiting for
// its response.
func (s *Server) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), maxDrainTime)
	defer cancel()
	// Connections are accepted in order, so once the server has closed this empty one, it knows all earlier ones.
	if probe, err := new(net.Dialer).DialContext(ctx, "tcp4", s.address.String()); err == nil {
		context.AfterFunc(ctx, func() { _ = probe.Close() })
		if probe.(*net.TCPConn).CloseWrite() == nil {
			_, _ = io.Copy(io.Discard, probe) // any end will do
		}
	}
	for ctx.Err() == nil && s.isReceiving() {
		time.Sleep(50 * time.Microsecond)
	}
}

func (s *Server) isReceiving() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		if last := c.lastRead.Load(); last != nil && time.Since(*last) < drainIdleTime {
			return true
		}
	}
	return false
}
