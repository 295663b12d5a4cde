package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func start(s *syntax.Stmt) int { return int(s.Pos().Offset()) }

// end is the offset after a statement's last word. Unlike Stmt.End, it leaves out the
// terminator and the bodies of here-documents.
func end(s *syntax.Stmt) (offset int) {
	switch cmd := s.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		offset = end(cmd.Y)
	case *syntax.FuncDecl:
		offset = end(cmd.Body)
	case *syntax.CoprocClause:
		offset = end(cmd.Stmt)
	case *syntax.TimeClause:
		if offset = int(cmd.End().Offset()); cmd.Stmt != nil {
			offset = end(cmd.Stmt)
		}
	default:
		offset = int(cmd.End().Offset())
	}
	for _, redirect := range s.Redirs {
		offset = max(offset, int(redirect.Word.End().Offset()))
	}
	return offset
}

// flatten returns the statements that the given operators join in s.
func flatten(s *syntax.Stmt, operators ...syntax.BinCmdOperator) []*syntax.Stmt {
	list, ok := s.Cmd.(*syntax.BinaryCmd)
	if !ok || !slices.Contains(operators, list.Op) {
		return []*syntax.Stmt{s}
	}
	return append(flatten(list.X, operators...), flatten(list.Y, operators...)...)
}

func isPipeline(s *syntax.Stmt) bool {
	list, ok := s.Cmd.(*syntax.BinaryCmd)
	return ok && (list.Op == syntax.Pipe || list.Op == syntax.PipeAll)
}

// commandName returns the first word of a simple command, or "" if that is not plain text.
func commandName(s *syntax.Stmt) string { return word(s, 0) }

func word(s *syntax.Stmt, i int) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && i < len(call.Args) {
		return call.Args[i].Lit()
	}
	return ""
}

// isTest reports whether s is made only of test, [, [[, (( and look-ups of programs.
func isTest(s *syntax.Stmt) bool {
	notTest := func(s *syntax.Stmt) bool { return !isTest(s) }
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return !isPipeline(s) && isTest(cmd.X) && isTest(cmd.Y)
	case *syntax.Block:
		return !slices.ContainsFunc(cmd.Stmts, notTest)
	case *syntax.Subshell:
		return !slices.ContainsFunc(cmd.Stmts, notTest)
	}
	name := commandName(s)
	return name == "test" || name == "[" || name == "[[" || looksUp(s) && name != "wait"
}

// looksUp reports whether s is a command that can exit with 127 as its answer, without having failed to run.
func looksUp(s *syntax.Stmt) bool {
	name := commandName(s)
	return name == "type" || name == "hash" || name == "wait" ||
		name == "command" && strings.ContainsAny(word(s, 1), "vV") && strings.HasPrefix(word(s, 1), "-")
}

// showsShellState reports whether s prints what a further subshell would no longer have.
func showsShellState(s *syntax.Stmt) bool {
	name := commandName(s)
	return name == "jobs" || name == "trap"
}

// decisiveSubstitution returns the substitution whose status is that of s, as in x=$(cmd), or nil.
func decisiveSubstitution(s *syntax.Stmt) (last *syntax.CmdSubst) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 0 {
		return nil
	}
	syntax.Walk(call, func(n syntax.Node) bool {
		substitution, ok := n.(*syntax.CmdSubst)
		if ok {
			last = substitution
		}
		return !ok
	})
	return last
}

// runsOutputOf reports whether s runs the output of substitution n as shell code, or as the file of such code.
func runsOutputOf(s *syntax.Stmt, n syntax.Node) bool {
	is := func(w *syntax.Word) bool {
		parts := w.Parts
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
			parts = quoted.Parts
		}
		return len(parts) == 1 && parts[0] == n
	}
	name := commandName(s)
	if name != "eval" && !slices.Contains([]string{".", "source", "sh", "dash", "bash", "zsh"}, name) {
		return false
	}
	args := s.Cmd.(*syntax.CallExpr).Args[1:]
	switch {
	case name == "eval":
		return slices.ContainsFunc(args, is)
	case len(args) == 0 || word(s, 1) == "/dev/stdin":
		return slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool {
			return (r.Op == syntax.RdrIn || r.Op == syntax.WordHdoc) && is(r.Word)
		})
	}
	return is(args[0]) || word(s, 1) == "-c" && len(args) > 1 && is(args[1])
}

// asks reports whether s starts with a test, whose failure is an answer.
func asks(s *syntax.Stmt) bool { return isTest(flatten(s, syntax.AndStmt)[0]) }

// OpenHereDocument returns the offset of a here-document that text does not close, which shells end with their input.
func OpenHereDocument(text string) (offset int, found bool) {
	if !strings.Contains(text, "<<") {
		return 0, false
	}
	file, err := (&Script{Text: text}).parse(syntax.LangBash)
	if err != nil {
		return 0, false
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		r, ok := n.(*syntax.Redirect)
		if ok && !found && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
			offset, found = int(r.OpPos.Offset()), true
		}
		return !found
	})
	return offset, found
}

// markTails adds s to tails, and the statements inside it whose status may become its own.
func markTails(s *syntax.Stmt, tails map[*syntax.Stmt]bool) {
	tails[s] = true
	last := func(stmts []*syntax.Stmt) {
		if len(stmts) > 0 {
			markTails(stmts[len(stmts)-1], tails)
		}
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		last(cmd.Stmts)
	case *syntax.Subshell:
		last(cmd.Stmts)
	case *syntax.ForClause:
		last(cmd.Do)
	case *syntax.WhileClause:
		last(cmd.Do)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			last(cmd.Then)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			last(item.Stmts)
		}
	}
}
