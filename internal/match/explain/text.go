package explain

import "strings"

// block is how many bytes are compared or counted at once in a long text.
const block = 256

// commonHead returns the length of the whole lines with which both texts begin.
func commonHead(a, b string) int {
	n, limit := 0, min(len(a), len(b))
	for n+block <= limit && a[n:n+block] == b[n:n+block] {
		n += block
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	if n == len(a) && n == len(b) {
		return n
	}
	return strings.LastIndexByte(a[:n], '\n') + 1
}

// commonTail returns the length of the whole lines with which both texts end.
func commonTail(a, b string) int {
	i, j := len(a), len(b)
	for min(i, j) >= block && a[i-block:i] == b[j-block:j] {
		i, j = i-block, j-block
	}
	for min(i, j) > 0 && a[i-1] == b[j-1] {
		i, j = i-1, j-1
	}
	if (i > 0 && a[i-1] != '\n') || (j > 0 && b[j-1] != '\n') {
		i += headLines(a[i:], 1)
	}
	return len(a) - i
}

// headLines returns the length of the first n lines of text.
func headLines(text string, n int) int {
	end := 0
	for range n {
		i := strings.IndexByte(text[end:], '\n')
		if i < 0 {
			return len(text)
		}
		end += i + 1
	}
	return end
}

// A lineReader finds the lines of a text without an index of them. They must be asked for in ascending order.
type lineReader struct {
	text              string
	index, start, end int // of the current line
}

// newLineReader reads a text whose first line has the given index.
func newLineReader(text string, first int) lineReader {
	return lineReader{text: text, index: first - 1}
}

// line returns line i with its newline.
func (r *lineReader) line(i int) string {
	for ; i-r.index > block+1 && r.end+block < len(r.text); r.end += block { // no block reaches line i
		r.index += strings.Count(r.text[r.end:r.end+block], "\n")
	}
	for ; r.index < i; r.index++ {
		r.start = r.end
		if r.end += strings.IndexByte(r.text[r.end:], '\n') + 1; r.end == r.start {
			r.end = len(r.text)
		}
	}
	return r.text[r.start:r.end]
}

// from returns the text from line i on.
func (r *lineReader) from(i int) string {
	r.line(i)
	return r.text[r.start:]
}

// CountLines counts the lines of text. The last need not end in a newline.
func CountLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

// indexLines returns the offset of the first line of text at which part begins, or -1.
func indexLines(text, part string) int {
	switch {
	case strings.HasPrefix(text, part):
		return 0
	case len(part) >= len(text):
		return -1
	}
	if i := strings.Index(text, "\n"+part); i >= 0 {
		return i + 1
	}
	return -1
}
