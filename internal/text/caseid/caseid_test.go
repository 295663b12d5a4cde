package caseid

import (
	"slices"
	"testing"
)

func TestAnIDIsAmongTheReadingsOfItsText(t *testing.T) {
	for _, id := range []ID{
		{"a.star", "", ""}, {"a.star", "test_x", ""}, {"a::b/c.star", "test_x", "in/a::b"}, {"a:", "x", "y"},
	} {
		if readings := Readings(id.String()); !slices.Contains(readings, id) || Of(id.Case()) != id {
			t.Errorf("%+v is read as %+v", id, readings)
		}
	}
}
