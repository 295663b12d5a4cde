package match

import (
	"context"
	"fmt"
)

// Work is counted in steps, of about the cost of comparing two short lines.
const (
	regexpCost = 16 // and one more for each byte
	bindCost   = 64
	mapCost    = 8

	// A search that backtracks may take searchSteps, which is a few seconds,
	// beyond the stepsPerByte that reading its input a few times takes.
	searchSteps  = 500_000_000
	stepsPerByte = 16

	stepsPerPoll = 1 << 16
)

// A meter counts work, and stops it at a limit or when its context ends.
type meter struct {
	ctx      context.Context
	spent    int64
	limit    int64 // 0 is none
	nextPoll int64
	err      error // once set, nothing matches and no verdict may be given
}

// spend reports whether work may go on.
func (m *meter) spend(steps int) bool {
	m.spent += int64(steps)
	return m.spent < m.nextPoll || m.poll()
}

func (m *meter) poll() bool {
	switch {
	case m.err != nil:
	case m.ctx.Err() != nil:
		m.fail(context.Cause(m.ctx))
	case m.limit > 0 && m.spent > m.limit:
		m.fail(&LimitError{fmt.Sprintf(
			"gave up matching at the limit of %d steps: too many ways to pair the lines; "+
				"make the patterns narrower or reuse fewer captures", m.limit)})
	default:
		m.nextPoll = m.spent + stepsPerPoll
	}
	return m.err == nil
}

func (m *meter) fail(err error) {
	if m.err == nil {
		m.err, m.nextPoll = err, 0
	}
}
