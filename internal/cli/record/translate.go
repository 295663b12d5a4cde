package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

// shellOnly lists the built-ins that exist only in a shell. lasting lists those that change the shell's own state.
const (
	shellOnly = ": bg builtin command eval exec exit fg getopts hash jobs let return shift times type wait " + lasting
	lasting   = ". alias cd export popd pushd read readonly set shopt source trap ulimit umask unalias unset"
)

func inList(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text+"\n"), "")
}

// isIncomplete reports whether a shell would ask for another line after text.
// Within a here-document, awaited is the word that would end it.
func isIncomplete(text string) (incomplete bool, awaited string) {
	// The text is complete if a further line is a command of its own.
	file, err := parse(text + "\n: next line")
	if err != nil {
		_, err = parse(text)
		return syntax.IsIncomplete(err), ""
	}
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && r.Hdoc != nil && int(r.Hdoc.End().Offset()) > len(text)+2 {
			awaited, _ = unquote((&translator{text: text}).source(r.Word))
			return true, awaited
		}
	}
	return len(file.Stmts) > 0 && int(file.Stmts[len(file.Stmts)-1].Pos().Offset()) < len(text), ""
}

// A translator turns the shell text of one entry into statements.
type translator struct {
	text string
	// transient is a command of the text whose effect will not reach the next entry, or "".
	transient string
	inner     *statement // the command whose output the latest expression takes
}

func (t *translator) source(n syntax.Node) string {
	return t.text[min(int(n.Pos().Offset()), len(t.text)):min(int(n.End().Offset()), len(t.text))]
}

func (t *translator) entry() (entry, error) {
	e := entry{typed: t.text}
	if !utf8.ValidString(t.text) || strings.Contains(t.text, "\x00") {
		return e, errors.New(`it is not UTF-8 text; spell other bytes with printf '\377'`)
	}
	file, err := parse(t.text)
	if err != nil {
		return e, fmt.Errorf("it is not valid shell text: %w", err)
	}
	if incomplete, _ := isIncomplete(t.text); incomplete {
		return e, errors.New("the input ends in the middle of it")
	}
	script := t.text
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && !strings.Contains(t.text, "\n") {
			script = strings.TrimSpace(script[:min(int(comment.Pos().Offset()), len(script))])
			if !strings.HasPrefix(t.text, "#!") {
				e.comments = append(e.comments, comment.Text)
			}
		}
	}
	if len(file.Stmts) == 0 {
		return e, nil
	}
	if readsStatus(file.Stmts[0]) {
		return e, errors.New("$? does not outlast its line; the status of each command is recorded anyway")
	}
	parts := split(file.Stmts)
	changes := func(p part) bool { return t.change(p.Stmt) != nil }
	if len(parts) > 1 && (!slices.ContainsFunc(parts, changes) || hasHereDocument(file)) {
		t.noteTransient(file)
		e.statements = []*statement{inShell(script)}
		return e, nil
	}
	for _, p := range parts {
		if len(parts) > 1 {
			script = strings.TrimSuffix(t.source(p.Stmt), ";")
		}
		statements := t.change(p.Stmt)
		if statements == nil {
			t.noteTransient(p.Stmt)
			statements = []*statement{t.command(p.Stmt, script)}
		}
		for _, s := range statements {
			s.conditional = p.conditional
		}
		e.statements = append(e.statements, statements...)
	}
	return e, nil
}

// A part is one of the commands that ; and && join.
type part struct {
	*syntax.Stmt
	conditional bool
}

func split(stmts []*syntax.Stmt) (parts []part) {
	for _, s := range stmts {
		list, ok := s.Cmd.(*syntax.BinaryCmd)
		if ok && list.Op == syntax.AndStmt && isBare(s) {
			parts = append(append(parts, split([]*syntax.Stmt{list.X})...), part{list.Y, true})
		} else {
			parts = append(parts, part{Stmt: s})
		}
	}
	return parts
}

// isBare reports whether s is its command and nothing more.
func isBare(s *syntax.Stmt) bool { return !s.Negated && !s.Background && len(s.Redirs) == 0 }

func hasHereDocument(file *syntax.File) bool {
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) {
			return true
		}
	}
	return false
}

// readsStatus reports whether s is a simple command with $? among its own words.
func readsStatus(s *syntax.Stmt) (found bool) {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		syntax.Walk(call, func(node syntax.Node) bool {
			if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && p.Param.Value == "?" {
				found = true
			}
			_, inner := node.(*syntax.Stmt)
			return !inner
		})
	}
	return found
}

// noteTransient sets t.transient if root has a command, such as umask, whose effect a user would expect to last. Those
// in subshells and pipelines do not count.
func (t *translator) noteTransient(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.Word, *syntax.WhileClause:
			return false
		case *syntax.BinaryCmd:
			return n.Op != syntax.Pipe
		case *syntax.FuncDecl:
			t.transient = "a function"
			return false
		case *syntax.DeclClause:
			if len(n.Args) > 0 {
				t.transient = n.Variant.Value
			}
		case *syntax.CallExpr:
			if len(n.Args) > 1 && inList(lasting, n.Args[0].Lit()) {
				t.transient = n.Args[0].Lit()
			}
		}
		return true
	})
}

func inShell(script string) *statement { return &statement{function: "sh", args: quoteScript(script)} }

// command returns the call of run() for s, or that of sh() for its text if it needs a shell.
func (t *translator) command(s *syntax.Stmt, text string) *statement {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || !isBare(s) || len(call.Args) == 0 || inList(shellOnly, call.Args[0].Lit()) {
		return inShell(text)
	}
	var words, env []string
	for _, word := range call.Args {
		if words = append(words, t.source(word)); expands(word) {
			return inShell(text)
		}
	}
	for _, assign := range call.Assigns {
		value, ok := t.constant(assign.Value)
		if !ok || !isScalar(assign) {
			return inShell(text)
		}
		env = append(env, quote(assign.Name.Value)+": "+quote(value))
	}
	line := strings.Join(words, " ")
	if _, err := cmdline.Split(line); err != nil {
		return inShell(text)
	}
	args := quote(line)
	if env != nil {
		args += ", env = {" + strings.Join(env, ", ") + "}"
	}
	return &statement{function: "run", args: args}
}

// expands reports whether word has a bracket pattern or a brace list, which run() would pass on as text.
func expands(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && (strings.Contains(lit.Value, "[") && lit.Value != "[" ||
			strings.Contains(lit.Value, "{") && (strings.Contains(lit.Value, ",") || strings.Contains(lit.Value, "..")))
	})
}
