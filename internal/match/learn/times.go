package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/internal/match"
)

// A Period is the time in which the outputs were made.
type Period struct {
	From, To time.Time
	Zones    []*time.Location // besides UTC, in which a time without an offset may be written
}

// NewPeriod returns the period of a program that has had the given values of $TZ. The local zone counts too.
func NewPeriod(from, to time.Time, tz ...string) Period {
	p := Period{From: from, To: to, Zones: []*time.Location{time.Local}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tz))) {
		if zone := zoneOf(name); zone != nil {
			p.Zones = append(p.Zones, zone)
		}
	}
	return p
}

// clockSlack allows for clocks that lag, as those of file systems do, and for programs that round.
const clockSlack = time.Second

// timeForms finds dates and times. Its groups are named as strftime names the fields, n is a day or a month, and
// ago is an age in seconds.
var timeForms = sync.OnceValue(func() *regexp.Regexp {
	const (
		year    = `(?P<Y>\d{4})`
		month   = `(?P<m>0[1-9]|1[0-2])`
		day     = `(?P<d>0[1-9]|[12]\d|3[01])`
		anyDay  = `(?P<d>\d\d?)`
		name    = `(?P<b>` + match.MonthExpr + `)`
		weekday = `(?:(?:` + match.WeekdayExpr + `),? )?`
		clock   = `(?P<H>[01]?\d|2[0-3]):(?P<M>[0-5]\d)(?::(?P<S>[0-5]\d|60)(?:[.,]\d+)?)?(?: ?(?P<p>[AP]M))?`
		offset  = `Z|[-+]\d\d:?\d\d`
		zone    = `(?: ?(?P<z>` + offset + `|UTC|[A-Z]{2,3}T))?`
	)
	forms := regexp.MustCompile(strings.Join([]string{
		year + `[-/.]` + month + `[-/.]` + day + `(?:[T _]` + clock + zone + `)?`,
		weekday + name + ` +` + anyDay + ` +` + clock + `(?:(?: (?P<z>[A-Z]{2,5}|[-+]\d+))? ` + year + zone + `)?`,
		weekday + name + ` +` + anyDay + `,? +` + year + `(?:,? (?:at )?` + clock + zone + `)?`,
		weekday + anyDay + `[-/ ]` + name + `[-/ ]` + year + `(?:,?[ :]` + clock + zone + `)?`,
		anyDay + ` ` + name + ` +` + clock,
		`(?P<n>\d\d?)[-/.](?P<n>\d\d?)[-/.]` + year + `(?:,? ` + clock + zone + `)?`,
		`(?P<n>\d\d)/(?P<n>\d\d)/(?P<y>\d\d)(?:,? ` + clock + zone + `)?`,
		year + `-?` + month + `-?` + day + `(?:[-T_]?(?P<H>[01]\d|2[0-3])-?(?P<M>[0-5]\d)(?:-?(?P<S>[0-5]\d))?)?`,
		clock,
		`(?P<ago>\d+) seconds? ago`,
		`(?P<s>\d{10})(?:\.\d+|\d{3}|\d{6}|\d{9})?`,
	}, "|"))
	forms.Longest()
	return forms
})

// A mention is a date or a time in a line.
type mention struct {
	start, end int
	zoneAt     int  // where a zone at its end starts, or end
	current    bool // it falls in the period
}

// mentions finds the dates and times in a line. A bare run of digits counts only if it falls in the period.
func (p Period) mentions(line string) (found []mention) {
	if !mayHoldTime(line) {
		return nil
	}
	names := timeForms().SubexpNames()
	for _, at := range timeForms().FindAllStringSubmatchIndex(line, -1) {
		m := mention{start: at[0], end: at[1], zoneAt: at[1]}
		fields := map[string]string{}
		for i, name := range names {
			if from, to := at[2*i], at[2*i+1]; name != "" && from >= 0 {
				if _, again := fields[name]; again && name == "n" {
					name = "n2"
				}
				if fields[name] = line[from:to]; name == "z" && to == m.end {
					m.zoneAt = from
				}
			}
		}
		text, before, after := line[m.start:m.end], line[:m.start], line[m.end:]
		bareClock := text == fields["H"]+":"+fields["M"]
		if endsIn(before, isDigit) || startsWith(strings.TrimPrefix(after, ":"), isDigit) ||
			bareClock && (len(fields["H"]) < 2 || strings.HasSuffix(before, ":")) {
			continue // part of a longer number, or a position such as main.go:12:30
		}
		if m.current = p.holds(fields); m.current || strings.ContainsAny(text, ":/ -") && fields["s"] == "" {
			found = append(found, m)
		}
	}
	return found
}

// mayHoldTime is a quick test that passes every line in which timeForms finds something.
func mayHoldTime(line string) bool {
	digits := 0
	for i := range len(line) {
		if c := line[i]; isDigit(rune(c)) {
			digits++
		} else if digits > 0 && (c == ':' || c == '/') && startsWith(line[i+1:], isDigit) {
			return true
		} else {
			digits = 0
		}
		if digits >= 8 || digits == 4 && (line[i-3:i-1] == "19" || line[i-3:i-1] == "20") {
			return true
		}
	}
	return strings.Contains(line, agoSuffix)
}

// agoSuffix ends a time such as "3 seconds ago".
const agoSuffix = " ago"

// prefilter returns a quick test that is true of every line with a time of the period, and of few others. It spares
// most lines the far slower timeForms.
func (p Period) prefilter() func(line string) bool {
	const zoneStep = 15 // zones are whole quarters of an hour apart
	from, to := p.From.Add(-clockSlack).UTC(), p.To.Add(clockSlack).UTC()
	needles := []string{agoSuffix}
	for _, t := range []time.Time{from.AddDate(0, 0, -1), from, to, to.AddDate(0, 0, 1)} {
		needles = append(needles, t.Format("2006"), t.Format("/06"), strconv.FormatInt(t.Unix()/1e5, 10))
	}
	needles = slices.Compact(slices.Sorted(slices.Values(needles)))
	var minutes [zoneStep]bool
	for i := range min(zoneStep, int(to.Unix()/60-from.Unix()/60)+1) {
		minutes[(from.Minute()+i)%zoneStep] = true
	}
	return func(line string) bool {
		for i := 1; i+2 < len(line); i++ {
			if line[i] == ':' && isDigit(rune(line[i-1])) && isDigit(rune(line[i+1])) && isDigit(rune(line[i+2])) {
				if minutes[(int(line[i+1]-'0')*10+int(line[i+2]-'0'))%zoneStep] {
					return true
				}
			}
		}
		return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(line, needle) })
	}
}

// holds reports whether the fields of timeForms can mean a time in the period.
func (p Period) holds(fields map[string]string) bool {
	from, to := p.From.Add(-clockSlack), p.To.Add(clockSlack)
	number := func(name string) int {
		n, _ := strconv.Atoi(fields[name]) // 0 for a field that is absent
		return n
	}
	if fields["ago"] != "" { // any other age may be a fixed one
		return number("ago") == 0
	}
	if fields["s"] != "" {
		return from.Unix() <= int64(number("s")) && int64(number("s")) <= to.Unix()
	}
	hour, length := number("H"), time.Second
	switch {
	case fields["H"] == "":
		length = 24 * time.Hour
	case fields["S"] == "":
		length = time.Minute
	}
	if half := fields["p"]; half != "" {
		hour = hour%12 + 12*strings.Count(half, "P")
	}
	days := [][2]int{{number("m"), number("d")}}
	if name := fields["b"]; name != "" {
		days[0][0] = 1 + strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", name[:3])/3
	} else if fields["n"] != "" {
		days = [][2]int{{number("n"), number("n2")}, {number("n2"), number("n")}}
	}
	for _, zone := range p.zonesFor(fields["z"]) {
		for _, edge := range []time.Time{from.In(zone), to.In(zone)} { // which supplies the missing fields
			year := cmp.Or(number("Y"), edge.Year())
			if fields["y"] != "" {
				year = year/100*100 + number("y")
			}
			for _, day := range days {
				if fields["d"] == "" && fields["n"] == "" {
					day = [2]int{int(edge.Month()), edge.Day()}
				}
				t := time.Date(year, time.Month(day[0]), day[1], hour, number("M"), number("S"), 0, zone)
				if int(t.Month()) == day[0] && !t.After(to) && t.Add(length).After(from) {
					return true
				}
			}
		}
	}
	return false
}

// zonesFor returns the zones that a time may be in, given the zone that is written with it.
func (p Period) zonesFor(written string) []*time.Location {
	for _, layout := range []string{"Z0700", "Z07:00", "Z07"} {
		if t, err := time.Parse(layout, written); err == nil {
			_, offset := t.Zone()
			return []*time.Location{time.FixedZone("", offset)}
		}
	}
	return append(slices.Clip(p.Zones), time.UTC)
}

// currentTime returns the first time of the period in a line of text that is not also a line of old, or "".
func (p Period) currentTime(text, old string) string {
	known, mayBeCurrent := lineSet(old), p.prefilter()
	for line := range strings.Lines(text) {
		if !mayBeCurrent(line) || known[strings.TrimSpace(line)] {
			continue
		}
		for _, m := range p.mentions(line) {
			if m.current {
				return line[m.start:m.end]
			}
		}
	}
	return ""
}

// zoneOf returns the zone that a value of $TZ names, or nil. Of a POSIX rule it reads the standard offset.
func zoneOf(tz string) *time.Location {
	if zone, err := time.LoadLocation(strings.TrimPrefix(tz, ":")); err == nil {
		return zone
	}
	rule := regexp.MustCompile(`^(?:[A-Za-z]{3,}|<[^>]+>)([-+]?)(\d\d?)(?::(\d\d))?`).FindStringSubmatch(tz)
	if rule == nil {
		return nil
	}
	west, _ := time.ParseDuration(rule[1] + rule[2] + "h" + cmp.Or(rule[3], "0") + "m") // the rule has checked it
	return time.FixedZone("", -int(west.Seconds()))
}
