package suite

import (
	"slices"

	"github.com/starcheck/starcheck/event"
)

// ahead moves to the front the items that are among the cases first, or hold one of them.
func ahead[T any](items []T, first []event.Case, id func(T) string) []T {
	if len(first) == 0 {
		return items
	}
	wanted := map[string]bool{}
	for _, c := range first {
		wanted[c.ID], wanted[c.File+"::"+c.Name] = true, true
	}
	var front, back []T
	for _, item := range items {
		if wanted[id(item)] {
			front = append(front, item)
		} else {
			back = append(back, item)
		}
	}
	return slices.Concat(front, back)
}
