package proc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALimitEndsItsContextOnTimeWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = time.Minute + time.Millisecond
		start, cause := time.Now(), errors.New("too slow")
		ctx, cancel := WithLimit(t.Context(), limit, cause)
		defer cancel()
		<-ctx.Done()
		if time.Since(start) != limit || !errors.Is(context.Cause(ctx), cause) {
			t.Errorf("after %v: %v", time.Since(start), context.Cause(ctx))
		}
	})
}

func TestATimerLeavesOutAGapInItsTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timer := NewTimer()
		timer.Set(time.Minute, func() { t.Error("it expired") })
		defer timer.Stop()
		time.Sleep(time.Second)
		synctest.Wait()
		timer.ticking.Stop() // as if the process were stopped
		time.Sleep(time.Hour)
		timer.tick()
		if got := timer.Elapsed(); got != time.Second+timerTick {
			t.Errorf("it counted %v", got)
		}
	})
}
