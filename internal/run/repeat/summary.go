package repeat

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
)

const (
	// maxGroups bounds memory when every failure reads differently. One more group takes the rest.
	maxGroups = 100
	// maxKeptOutput bounds what a group keeps of each end of a command's stream.
	maxKeptOutput = 128 << 10
)

// A Summary is what came of all the rounds.
type Summary struct {
	Passed, Failed int
	CutOff         int // neither passed nor failed
	Skipped        bool
	SkipReason     string
	Groups         []*Group // the most frequent first
	Durations      Durations
	Elapsed        time.Duration

	byKey map[string]*Group
}

// A Group is the failed rounds that have one cause.
type Group struct {
	Cause    string // in one line
	Count    int
	First    int             // the lowest round
	Failures []event.Failure // that round's
}

// Runs is the number of rounds that passed or failed.
func (s *Summary) Runs() int { return s.Passed + s.Failed }

func (s *Summary) addFailure(cause Cause, round Round) *Group {
	s.Failed++
	if s.byKey[cause.Key] == nil && len(s.Groups) >= maxGroups {
		cause = Cause{Text: fmt.Sprintf("causes beyond the first %d", maxGroups)}
	}
	g := s.byKey[cause.Key]
	if g == nil {
		g = &Group{}
		s.byKey[cause.Key], s.Groups = g, append(s.Groups, g)
	}
	if g.Count++; g.Count == 1 || round.Number < g.First {
		g.Cause, g.First, g.Failures = cause.Text, round.Number, truncateOutputs(round.Failures)
	}
	return g
}

func truncateOutputs(failures []event.Failure) []event.Failure {
	cut := func(text string) string {
		if len(text) <= 2*maxKeptOutput {
			return text
		}
		return fmt.Sprintf("%s\n[... %d bytes not kept]\n%s",
			text[:maxKeptOutput], len(text)-2*maxKeptOutput, text[len(text)-maxKeptOutput:])
	}
	failures = slices.Clone(failures)
	for i, f := range failures {
		if f.Command != nil {
			command := *f.Command
			command.Stdout, command.Stderr = cut(command.Stdout), cut(command.Stderr)
			failures[i].Command = &command
		}
	}
	return failures
}

// interval returns the 95% Wilson score interval of the failure rate. Some round must have run.
func (s *Summary) interval() (low, high float64) {
	const z = 1.959964
	n := float64(s.Runs())
	rate := float64(s.Failed) / n
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return max((centre-spread)/(1+z*z/n), 0), min((centre+spread)/(1+z*z/n), 1)
}

// upperBound returns the failure rate at which so many passes in a row would happen one time in 20.
func (s *Summary) upperBound() float64 { return 1 - math.Pow(0.05, 1/float64(s.Passed)) }

// Rate says in words what the rounds show about the failure rate.
func (s *Summary) Rate() string {
	switch {
	case s.Runs() == 0:
		return "unknown: no round ran to its end"
	case s.Failed == 0:
		return "below " + percent(s.upperBound()) + " (95% confidence)"
	}
	low, high := s.interval()
	return fmt.Sprintf("%s (95%% interval %s to %s)",
		percent(float64(s.Failed)/float64(s.Runs())), percent(low), percent(high))
}

// percent shows two significant digits, or more where those would read as 100%.
func percent(rate float64) string {
	decimals := 0
	if nearest := 100 * min(rate, 1-rate); nearest > 1e-9 {
		decimals = max(1-int(math.Floor(math.Log10(nearest))), 0)
	}
	text := fmt.Sprintf("%.*f", decimals, 100*rate)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text + "%"
}
