package match

import (
	"fmt"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

// brief puts a mismatch on one line: the index, the message, the rows and the notes.
func brief(m *Mismatch) string {
	if m == nil {
		return "holds"
	}
	parts := []string{fmt.Sprintf("%d: %s", m.Index, m.Message)}
	for _, row := range m.Diff {
		part := map[event.Op]string{
			event.Same:   fmt.Sprintf("%d %s", row.Line, row.Text),
			event.Want:   "-" + row.Text,
			event.Got:    fmt.Sprintf("%d+%s", row.Line, row.Text),
			event.Elided: fmt.Sprintf("(%d)", row.Count),
		}[row.Op]
		if row.NoNewline {
			part += "$"
		}
		parts = append(parts, part)
	}
	for _, note := range m.Notes {
		parts = append(parts, note.Label+": "+note.Text)
	}
	return strings.Join(parts, " | ")
}

func TestAMismatchPointsAtTheFirstRealDifference(t *testing.T) {
	many := numbered(2000, "n%d")
	for _, c := range []struct {
		actual, want string
		options      Options
		report       string
	}{
		{"a 1ms\n\n  total: 2 file\n", "\n a {{duration}}\n\n total: {{number}} files\n", exact,
			"3: line 3 does not match | 1 a 1ms | -total: {{number}} files | 3+total: 2 file"},
		{"a\nc 1\nd", "a\nb\nc {{number}}\nd", exact,
			"1: lacks an expected line before line 2 | 1 a | -b | 2 c 1 | 3 d"},
		{"a\nx\nb 1", "a\nb {{number}}", exact,
			"1: has an unexpected line 2, before this one | 1 a | 2+x | 3 b 1"},
		{"a", "a\nb", exact,
			"1: ends before the expected line 2 | 1 a | -b"},
		{"", "a", exact,
			"0: is empty | -a"},
		{"a", "", exact,
			"-1: has an unexpected line 1 | 1+a"},
		{"b\na", "a\nb", exact,
			"0: has an unexpected line 1, before this one | 1+b | 2 a | -b | " +
				"hint: this line is expected later; if the order does not matter, use mode = \"unordered\""},
		{"x\ny\ntook 3 secs\nz\nend", "...\ntook {{number}} seconds\n...\nend", exact,
			"1: line 3 does not match | 1 x | 2 y | -took {{number}} seconds | 3+took 3 secs | 4 z | 5 end"},
		{"a\nx\na\nB\nc\ny", "...\na\nb\nc\n...", exact,
			"2: line 4 does not match | 1 a | 2 x | 3 a | -b | 4+B | 5 c | 6 y | hint: the line differs only in case"},
		{"second\nfirst", "...\nfirst\n...\nsecond\n...", exact,
			"3: lacks an expected line | 1 second | 2 first | -second | hint: it occurs earlier, at line 1"},
		{"id 1\ngot 2", "id {{id:number}}\ngot {{id}}", exact,
			"1: line 2 does not match | 1 id 1 | -got {{id}} | 2+got 2 | where: {{id}} is \"1\""},
		{"di 1\ngot 1", "id {{id:number}}\ngot {{id}}", exact,
			"0: line 1 does not match | -id {{id:number}} | 1+di 1 | 2 got 1"},
		{"+1\n+2\n-2\nx", "...\n+{{n:number}}\n...\n-{{n}}\nend", exact,
			"4: line 4 does not match | 1 +1 | 2 +2 | 3 -2 | -end | 4+x"},
		{"a  1", "a {{number}}", exact,
			"0: line 1 does not match | -a {{number}} | 1+a  1 | " +
				"hint: the line differs only in inner whitespace; {{\\s+}} matches any run of it"},
		{"\x1b[1mok\x1b[0m", "ok", exact,
			"0: line 1 does not match | -ok | 1+\x1b[1mok\x1b[0m | " +
				"hint: the line differs only in escape codes; strip_ansi() removes them"},
		{"\uFEFFok", "ok", exact,
			"0: line 1 does not match | -ok | 1+\ufeffok | hint: the line differs only in a byte order mark"},
		{"a", "\n  a\n", strict,
			"1: line 1 does not match | -a | 1+a$ | hint: only the final newline differs: the output has none"},
		{"a\r\n", "a\n", strict,
			"0: line 1 does not match | -a | 1+a\r | hint: only the line ends differ: one is CRLF and the other LF"},
		{"a \n", "a\n", strict,
			"0: line 1 does not match | -a | 1+a  | hint: the line differs only in whitespace"},
		{"b\na", "a\nb", ordered,
			"1: lacks an expected line after line 2 | 1 b | 2 a | -b | hint: it occurs earlier, at line 1"},
		{"a\nx\nx\nb", "a\nb", Options{Mode: Ordered, Window: 2},
			"1: lacks an expected line within 2 lines of line 1 | 1 a | -b | 2 x | 3 x | 4 b | " +
				"hint: it occurs at line 4, outside the window; that needs window = 3"},
		{"a\nx\nall done!", "a\nall done", ordered,
			"1: lacks an expected line after line 1 | 1 a | 2 x | -all done | 3+all done! | " +
				"hint: it matches only part of line 3; mode = \"contains\" allows that"},
		{"x\nfatal: No such file or directory\ny", "no such file", contains,
			"0: does not contain the expected text | 1 x | -no such file | " +
				"2+fatal: No such file or directory | 3 y | hint: the line differs only in case"},
		{"x\ny", "in {{WORK}}", contains,
			"0: does not contain the expected text | -in {{WORK}} | 1 x | 2 y | where: {{WORK}} is \"/tmp/w (1)\""},
		{"a\nwarning 12: b", "x\nwarning {{number}}", absent,
			"1: line 2 has text that should be absent | 1 a | 2+warning 12: b | found: \"warning 12\""},
		{"pear\napples\nfig", "fig\napple\npear", unordered,
			"1: lacks an expected line | 1 pear | -apple | 2+apples | 3 fig | " +
				"hint: it matches only part of line 2; mode = \"contains\" allows that"},
		{"a\nb\nc", "c\na", unordered,
			"1: has an unexpected line 2 | 1 a | 2+b | 3 c"},
		{"a\nb", "a\na\n...", unordered,
			"1: lacks an expected line | 1 a | 2 b | -a | hint: line 1 matches, but another expected line needs it"},
		{"x\n" + strings.Replace(many, "n1000\n", "", 1) + "y", many, exact,
			"0: has an unexpected line 1, before this one | 1+x | 2 n1 | 3 n2 | 4 n3 | (993) | 998 n997 | " +
				"999 n998 | 1000 n999 | -n1000 | 1001 n1001 | 1002 n1002 | 1003 n1003 | (994) | 1998 n1998 | " +
				"1999 n1999 | 2000 n2000 | 2001+y"},
		{numbered(1000, "x%d") + "n1\nn2\nn3\nbad\n" + many[12:], "...\n" + many + "...", exact,
			"4: line 1004 does not match | (1000) | 1001 n1 | 1002 n2 | 1003 n3 | -n4 | 1004+bad | 1005 n5 | " +
				"1006 n6 | 1007 n7 | (1993)"},
	} {
		if got := brief(mustCheck(t, testScope(t), c.actual, c.want, c.options).Mismatch); got != c.report {
			t.Errorf("%.60q against %.60q:\n got %q\nwant %q", c.want, c.actual, got, c.report)
		}
	}
}
