package event

// A Verdict is how a case ended.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Skip         Verdict = "skip"
	Unclassified Verdict = "unclassified" // it has a golden value that nobody has accepted yet
	NotRun       Verdict = "not_run"      // the run ended before the case did
)

// Counts holds the number of cases with each verdict.
type Counts struct {
	Pass         int
	Fail         int
	Skip         int
	Unclassified int
	NotRun       int
	Flaky        int // those of Pass that failed first
}

// Add counts one case.
func (c *Counts) Add(v Verdict) {
	switch v {
	case Pass:
		c.Pass++
	case Fail:
		c.Fail++
	case Skip:
		c.Skip++
	case Unclassified:
		c.Unclassified++
	case NotRun:
		c.NotRun++
	}
}

// Total is the number of cases counted.
func (c Counts) Total() int {
	return c.Pass + c.Fail + c.Skip + c.Unclassified + c.NotRun
}
