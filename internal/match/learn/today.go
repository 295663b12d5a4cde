package learn

import (
	"strings"
	"time"
	"unicode"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// dayNames finds the name of a weekday, or that of a month with any day or year beside it.
var dayNames = lazy.Regexp(`\b(?:` + match.WeekdayExpr + `|(?:\d+ )?(?:` + match.MonthExpr + `)(?:,? +\d+)?)\b`)

// todaysNames maps each way to name a day of the period, short of a whole date, to its pattern.
func (p Period) todaysNames() map[string]string {
	patterns := map[string]string{}
	for _, zone := range p.zonesFor("") {
		for _, t := range []time.Time{p.From.In(zone), p.To.In(zone)} {
			patterns[t.Format("Monday")], patterns[t.Format("Mon")] = "{{weekday}}", "{{weekday}}"
			for _, month := range []string{"January", "Jan"} {
				patterns[t.Format(month)] = "{{month}}"
				patterns[t.Format(month+" 2006")] = "{{month}} {{number}}"
				for _, day := range []string{"2", "02", "_2"} {
					patterns[t.Format(month+" "+day)] = "{{month_day}}"
					patterns[t.Format(day+" "+month)] = "{{number}} {{month}}"
				}
			}
		}
	}
	return patterns
}

// todayGaps returns, by line, the names of today's weekday and month that are no part of a whole date. Fixed text
// can hold such a name by chance, so there are none if the lines name another day too, as a list of days does, and a
// name that the input spells out does not count.
func (f *fitter) todayGaps(lines []string, input string) map[int][]gap {
	found, patterns := map[int][]gap{}, f.todaysNames()
	for i, line := range lines {
		if !strings.ContainsAny(line, "ADFJMNOSTW") || !dayNames().MatchString(line) {
			continue
		}
		plain, isDated := []byte(line), false // without its patterns and whole dates
		for _, t := range tokenize(line, f.mentions(line)).tokens {
			if t.kind == braces || t.kind == instant {
				clear(plain[t.start:t.end])
				isDated = isDated || t.kind == instant && !t.current
			}
		}
		for _, at := range dayNames().FindAllIndex(plain, -1) {
			text := line[at[0]:at[1]]
			pattern := patterns[text]
			if pattern == "" {
				return nil
			}
			// "May be" and "Jan Novak" are no months.
			isProse := pattern == "{{month}}" && startsWith(strings.TrimPrefix(line[at[1]:], " "), unicode.IsLetter)
			if !isDated && !isProse && !strings.Contains(input, text) {
				found[i] = append(found[i], gap{start: at[0], end: at[1], pattern: pattern, isTime: true})
			}
		}
	}
	return found
}
