package diff

import "strings"

// only names the one hard-to-see thing in which two unequal texts differ, if there is one.
func only(want, got string) string {
	const bom = "\ufeff"
	switch {
	case strings.TrimPrefix(want, bom) == strings.TrimPrefix(got, bom):
		return "a byte order mark"
	case addsFinalNewline(want, got) || addsFinalNewline(got, want):
		return "the final newline"
	case strings.HasSuffix(want, "\n") == strings.HasSuffix(got, "\n") && equalLines(want, got, trimLineEnd):
		return "line ends (CRLF against LF)"
	case strings.TrimRight(want, "\r\n") == strings.TrimRight(got, "\r\n") && countLines(want) != countLines(got):
		return "blank lines at the end"
	case equalLines(want, got, func(line string) string { return strings.TrimRight(line, " \t\r\n") }):
		return "trailing whitespace"
	case equalLines(want, got, strings.TrimSpace):
		return "whitespace at the ends of lines"
	}
	return ""
}

func addsFinalNewline(short, long string) bool {
	end, ok := strings.CutPrefix(long, short)
	return ok && short != "" && !strings.HasSuffix(short, "\n") && (end == "\n" || end == "\r\n")
}

func trimLineEnd(line string) string {
	if body, ok := strings.CutSuffix(line, "\n"); ok {
		return strings.TrimSuffix(body, "\r")
	}
	return line
}

// equalLines reports whether the texts have the same lines once each has been through trim.
func equalLines(a, b string, trim func(line string) string) bool {
	for {
		n := commonHead(a, b)
		a, b = a[n:], b[n:]
		if a == "" || b == "" {
			return a == b
		}
		i, j := headLines(a, 1), headLines(b, 1)
		if trim(a[:i]) != trim(b[:j]) {
			return false
		}
		a, b = a[i:], b[j:]
	}
}
