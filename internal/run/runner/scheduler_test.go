package runner

import (
	"testing"
	"testing/synctest"
)

func TestAnExtraPlaceEndsWithItsTask(t *testing.T) { synctest.Test(t, extraPlaces) }

func extraPlaces(t *testing.T) {
	started, finish := make(chan struct{}, 9), make(chan struct{})
	s := &scheduler{jobs: 2, do: func(task) {
		started <- struct{}{}
		<-finish
	}}
	wantActive := func(want int) {
		t.Helper()
		synctest.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.active != want {
			t.Errorf("%d are active, want %d", s.active, want)
		}
	}
	s.add(make([]task, 9))
	wantActive(2)
	s.startExtra(9, 4)
	wantActive(4)
	for _, want := range []int{3, 2, 2} {
		finish <- struct{}{}
		wantActive(want)
	}
	close(finish)
	s.all.Wait()
	if len(started) != 9 {
		t.Errorf("%d of 9 tasks ran", len(started))
	}
}
