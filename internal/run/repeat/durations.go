package repeat

import (
	"maps"
	"math"
	"slices"
	"time"
)

// bucketRatio is the width of a bucket: a percentile is off by half of it at most.
const bucketRatio = 1.01

// Durations is a histogram of how long rounds took. Min and Max are exact.
type Durations struct {
	Min, Max time.Duration

	count   int
	buckets map[int]int // a few thousand at most
}

func (d *Durations) add(took time.Duration) {
	if d.count == 0 {
		d.Min, d.buckets = took, map[int]int{}
	}
	d.count++
	d.Min, d.Max = min(d.Min, took), max(d.Max, took)
	d.buckets[int(math.Round(math.Log(float64(max(took, 1)))/math.Log(bucketRatio)))]++
}

// Percentile returns the time within which p percent of the rounds ended.
func (d *Durations) Percentile(p int) time.Duration {
	rank := (d.count*p + 99) / 100
	for _, bucket := range slices.Sorted(maps.Keys(d.buckets)) {
		if rank -= d.buckets[bucket]; rank <= 0 {
			return min(max(time.Duration(math.Pow(bucketRatio, float64(bucket))), d.Min), d.Max)
		}
	}
	return d.Max
}
