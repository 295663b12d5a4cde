package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
)

// maxDepth bounds the blocks that are open at once, since goldmark's time grows with their square.
// A quote is one block, and a list with its item two.
const maxDepth = 100

// A reader fills in a page from its blocks.
type reader struct {
	*page
	body       []byte // the source without a byte order mark, as goldmark sees it
	skip       int    // the line of a skip that has yet to meet its fence
	newSection bool   // Starlark has come since the last command
}

// parse reads a page. Its error is a *event.Failure.
func parse(name, source string) (*page, error) {
	r := &reader{page: newPage(name, source), newSection: true}
	r.body = []byte(source[r.starts[0]:])
	if f := r.read(); f != nil {
		return nil, f
	}
	return r.page, nil
}

func (r *reader) read() *event.Failure {
	for i, line := range r.lines {
		if strings.Contains(line.Text, "\x00") {
			return r.refuse(i+1, "the file holds a NUL byte", "save it as UTF-8, not UTF-16")
		} else if strings.Contains(line.Text, "\r") {
			return r.refuse(i+1, "the line holds a carriage return", "save the file with LF or CRLF line ends")
		}
	}
	tooDeep := 0
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		blocks[i].Value = depthGuard{block.Value.(parser.BlockParser), &tooDeep}
	}
	document := parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(text.NewReader(r.body))
	if tooDeep > 0 {
		f := r.refuse(tooDeep, "quotes and lists are nested past the limit of 100 blocks", "nest them less deeply")
		f.Kind = event.KindLimit
		return f
	}
	if f := r.children(document); f != nil {
		return f
	}
	if r.skip > 0 {
		return r.straySkip()
	}
	if len(r.sections) == 0 {
		return format.FileError(r.name, "the file has no command to run",
			`only fences marked console run, and "$ " starts a command in them`)
	}
	return nil
}

// A depthGuard opens no block past maxDepth, and notes the first line that asks for one.
type depthGuard struct {
	parser.BlockParser
	line *int
}

func (g depthGuard) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if *g.line == 0 && len(pc.OpenedBlocks()) > maxDepth {
		line, _ := reader.Position()
		*g.line = line + 1
	}
	if *g.line > 0 && parent.Kind() != ast.KindList { // a list cannot be without an item
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

func (r *reader) children(parent ast.Node) (f *event.Failure) {
	for node := parent.FirstChild(); node != nil && f == nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Blockquote, *ast.List, *ast.ListItem:
			f = r.children(node)
		case *ast.FencedCodeBlock:
			f, r.skip = r.fence(node), 0
		default:
			if r.skip > 0 {
				return r.straySkip()
			}
			f = r.other(node)
		}
	}
	return f
}

// other reads a block that is no fence and holds no blocks.
func (r *reader) other(node ast.Node) *event.Failure {
	lines := r.linesOf(node)
	switch node := node.(type) {
	case *ast.CodeBlock:
		return r.admonition(node, lines)
	case *ast.HTMLBlock:
		if n := findConsoleFence(lines, ""); n > 0 && node.HTMLBlockType >= ast.HTMLBlockType6 { // no comment or <pre>
			return r.refuse(n, "this fence would not run, as it is part of the HTML above it",
				"put a blank line before it")
		}
		if node.HasClosure() {
			lines = append(lines, r.lineOf(node.ClosureLine))
		}
		if len(lines) > 0 && isDirective(joined(lines)) {
			return r.comment(lines)
		}
	}
	return r.embeddedDirective(lines, node.Kind() != ast.KindHTMLBlock)
}

// admonition refuses a console fence under MkDocs' "!!! note" or "=== tab", which to CommonMark is indented code.
func (r *reader) admonition(code ast.Node, lines []blockLine) *event.Failure {
	title, ok := code.PreviousSibling().(*ast.Paragraph)
	if !ok || title.Lines().Len() == 0 {
		return nil
	}
	mark, _, _ := strings.Cut(r.lineOf(title.Lines().At(0)).text, " ")
	if n := findConsoleFence(lines, ""); n > 0 && slices.Contains([]string{"!!!", "???", "???+", "==="}, mark) {
		return r.refuse(n, "a fence under MkDocs' "+mark+" is not supported",
			"move it out of the block, or mark it shell-session to leave it out")
	}
	return nil
}

// A blockLine is a line of a block, without the margin of the quotes and lists around it.
type blockLine struct {
	n    int
	text string
}

func (r *reader) lineOf(segment text.Segment) blockLine {
	start := r.starts[0] + segment.Start
	written := format.TrimLineEnd(r.source[start : start+segment.Stop-segment.Start])
	return blockLine{r.lineAt(start), strings.Repeat(" ", segment.Padding) + written}
}

func (r *reader) linesOf(node ast.Node) (lines []blockLine) {
	for i := range node.Lines().Len() {
		lines = append(lines, r.lineOf(node.Lines().At(i)))
	}
	return lines
}

func joined(lines []blockLine) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.text + "\n")
	}
	return text.String()
}
