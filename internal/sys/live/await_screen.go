package live

import (
	"context"
	"time"
)

// A program draws a frame in several writes. After a match, Await lets it finish: it looks again once the
// output has been quiet for frameGap, or for pause if there are captures, but waits no longer than longestFrame.
const (
	frameGap     = 20 * time.Millisecond
	longestFrame = 250 * time.Millisecond
)

// A ScreenMiss is what was on the screen in place of a match.
type ScreenMiss struct {
	Screen  string
	Colored string // as Screen.Colored gives it
	Echo    bool   // it matches only with the terminal's echo
}

// Await waits until the screen, apart from the terminal's echo, holds the pattern, and returns
// the captures. Otherwise it returns ErrEnded, the cause of ctx, or why the output cannot be drawn.
func (s *Screen) Await(ctx context.Context, pattern Finder) (map[string]string, ScreenMiss, error) {
	for {
		sizes, ended, changed := s.output.state()
		captures, found, err := s.search(ctx, pattern, ended)
		switch {
		case err != nil:
			return nil, s.miss(pattern), err
		case found:
			s.awaitQuiet(ctx, len(captures) > 0)
			if later, still, _ := s.search(ctx, pattern, ended); still { // the match stands in any case
				captures = later
			}
			return captures, ScreenMiss{}, nil
		case ended:
			return nil, s.miss(pattern), ErrEnded
		}
		s.mu.Lock()
		drawn := s.drawn
		s.mu.Unlock()
		select {
		case <-recheck(drawn, sizes[s.output.terminal]):
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (s *Screen) search(
	ctx context.Context, pattern Finder, ended bool,
) (captures map[string]string, found bool, err error) {
	err = s.look(ctx, ended, func() { captures, found = s.find(pattern, true) })
	return captures, found, err
}

func (s *Screen) find(pattern Finder, hideEcho bool) (map[string]string, bool) {
	for _, toCursor := range []bool{false, true} {
		if _, _, captures, found := pattern(s.text(view{hideEcho, toCursor})); found {
			return captures, true
		}
	}
	return nil, false
}

func (s *Screen) miss(pattern Finder) ScreenMiss {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, withEcho := s.find(pattern, false)
	_, without := s.find(pattern, true)
	return ScreenMiss{Screen: s.text(view{}), Colored: s.colored(), Echo: withEcho && !without}
}

func (s *Screen) awaitQuiet(ctx context.Context, captured bool) {
	quiet := frameGap
	if captured {
		quiet = pause
	}
	ctx, cancel := context.WithTimeout(ctx, longestFrame)
	defer cancel()
	for ctx.Err() == nil {
		_, ended, changed := s.output.state()
		left := quiet - s.output.sinceWrite()
		if ended || left <= 0 {
			return
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
		}
	}
}
