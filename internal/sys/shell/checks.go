package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// In a lasting shell, checks do the work of -e. They leave functions alone, which are written for
// shells without it.

// check returns the statement that stops the text if $? is not 0, with a semicolon before it.
// It returns "" for a shell that has -e.
func (p *prober) check(s *syntax.Stmt) string {
	if !p.lasting {
		return ""
	}
	leave := ""
	if p.subshells > 0 { // or the last stage of a pipeline, which some shells run themselves
		leave = "_sc_leave; "
	}
	return fmt.Sprintf(`; %s || { %s\break %d; } 2>/dev/null`,
		quietly(fmt.Sprint("_sc_check ", p.site(Statement, start(s), end(s)))), leave, p.loops+1)
}

// checked probes s, which is no list or pipeline, and checks its status if -e would.
func (p *prober) checked(s *syntax.Stmt) {
	switch s.Cmd.(type) {
	case *syntax.FuncDecl, *syntax.CoprocClause:
		return
	case *syntax.Block, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause,
		*syntax.TimeClause:
		if len(s.Redirs) == 0 {
			p.command(s, required)
			return
		}
		markTails(s, p.tails) // so that only a redirection can make it fail
	}
	closing := "; }"
	if p.subshells > 0 {
		closing = p.groupEnd
	}
	p.insert(start(s), " { { ")
	p.command(s, required)
	p.insert(end(s), closing+p.check(s)+"; } ")
}

// checkAbandoned checks a top-level statement again before the next. After an error in an
// expansion or an assignment, bash drops the rest of the line with its checks, and goes on.
func (p *prober) checkAbandoned(s, next *syntax.Stmt) {
	if s.Background || next.Pos().Line() == s.Pos().Line() || p.readsPipeStatus(next) {
		return
	}
	tails := map[*syntax.Stmt]bool{}
	markTails(s, tails)
	for tail := range tails {
		if _, isList := tail.Cmd.(*syntax.BinaryCmd); !isList {
			continue
		}
		operands := flatten(tail, syntax.AndStmt)
		if last := commandName(operands[len(operands)-1]); last == "break" || last == "continue" ||
			slices.ContainsFunc(operands[:len(operands)-1], isTest) {
			return // a condition may leave any status
		}
	}
	p.insert(start(next), p.check(s)[len(";"):]+"; ")
}

// nested calls probe with depth, one of the prober's counts of what encloses a statement, raised.
func nested(depth *int, probe func()) {
	*depth++
	probe()
	*depth--
}
