package filecheck

import (
	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/wide"
)

// excludeHidden is excludeWritten for the text of a span as a reader sees it.
func (c *checker) excludeHidden(nots []directive, in span) bool {
	input, original, lower := c.input, c.original, c.lower
	written := input[in.start:in.end]
	visible := ansi.Visible(wide.Narrow(written))
	if len(visible) == len(written) {
		return true
	}
	defer func() { c.input, c.original, c.lower = input, original, lower }()
	visible = canonical(visible, c.options.StrictWhitespace)
	c.input, c.lower = visible, ""
	for i := range nots {
		match, found, _ := c.find(&nots[i], span{0, len(visible)}) // excludeWritten has reported any error
		if !found {
			continue
		}
		c.input = input[:in.start] + visible + input[in.end:]
		c.original, in.end = c.input, in.start+len(visible)
		p := c.forbidden(&nots[i], in, span{in.start + match.start, in.start + match.end})
		p.Notes = append(p.Notes,
			phrase.Hint("the line is shown without the escape codes or other bytes that hide this text"))
		return c.fail(p)
	}
	return true
}
