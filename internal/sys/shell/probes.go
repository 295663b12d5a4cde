package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// A role says how the shell uses a statement's status.
type role int

const (
	required role = iota // it must be 0
	tested               // the script looks at it, so it is left alone
	dropped              // inside an argument's $(...), where only a crash or a missing program counts
)

// A prober collects the text to insert into a script.
type prober struct {
	text             string
	functions        map[string]bool
	copiesCode       bool   // a function may reach another shell, which would lack the probes
	groupEnd         string // closes a group that a probe follows
	isBash           bool
	lasting          bool                  // the shell has no -e, and must outlive a failure
	loops, subshells int                   // how many enclose the statement at hand
	tails            map[*syntax.Stmt]bool // statements whose status may become that of a watched stage
	yields           Kind                  // Substitution or Code: what the innermost substitution's sites are
	sites            []Site
	insertions       []insertion
}

type insertion struct {
	offset int
	text   string
}

var copiesCode = lazy.Regexp(`\b(?:export|declare|typeset)\s+-\w*f`)

// insertProbes returns the sites of a script, and its text with their probes.
func insertProbes(text string, file *syntax.File, isBash, lasting bool) ([]Site, string) {
	p := &prober{text: text, functions: map[string]bool{}, groupEnd: "; }", yields: Substitution}
	p.isBash, p.lasting, p.tails = isBash, lasting, map[*syntax.Stmt]bool{}
	// Inside $(...), bash 5.2 loses the next semicolon after a here-document, unless a redirection comes first.
	if strings.Contains(text, "<<") && strings.Contains(text, "$(") {
		p.groupEnd += " >&1"
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if f, ok := n.(*syntax.FuncDecl); ok && f.Name != nil {
			p.functions[f.Name.Value] = true
		}
		return true
	})
	p.copiesCode = lasting || len(p.functions) > 0 && copiesCode().MatchString(text)
	for i := 1; lasting && i < len(file.Stmts); i++ {
		p.checkAbandoned(file.Stmts[i-1], file.Stmts[i])
	}
	p.list(file.Stmts, required)
	return p.sites, p.probed()
}

// probed returns the text with the insertions.
func (p *prober) probed() string {
	// What opens was added before what it encloses, and what closes after it.
	slices.SortStableFunc(p.insertions, func(a, b insertion) int { return a.offset - b.offset })
	var probed strings.Builder
	done := 0
	for _, in := range p.insertions {
		probed.WriteString(p.text[done:in.offset])
		probed.WriteString(in.text)
		done = in.offset
	}
	return probed.String() + p.text[done:]
}

func (p *prober) insert(offset int, text string) {
	p.insertions = append(p.insertions, insertion{offset, text})
}

// site returns the number of a new site.
func (p *prober) site(kind Kind, start, end int) int {
	p.sites = append(p.sites, Site{Kind: kind, Start: start, End: end})
	return len(p.sites) - 1
}

// quietly calls a probe with $? so that set -x does not show it.
func quietly(probe string) string { return `{ ` + probe + ` "$?" "${_-}"; } 2>/dev/null` }

// watched has the status of what lies between two offsets noted for a site. The inner
// subshell keeps the watcher's trap from an exec, and from a trap of the script's own.
func (p *prober) watched(site, start, end int, inside func()) {
	p.insert(start, " ( "+quietly(fmt.Sprint("_sc_watch ", site))+` && { : "${_-}"; } 2>/dev/null; ( `)
	inside()
	p.insert(end, " ) ) ")
}

func (p *prober) list(stmts []*syntax.Stmt, r role) {
	for i, s := range stmts {
		switch more := i+1 < len(stmts); {
		case more && isPipeline(s) && p.readsPipeStatus(stmts[i+1]):
			p.statement(s, tested)
		case more && r == dropped && (p.isBash || p.lasting) && p.isSimple(s) && !s.Background && !looksUp(s):
			// bash goes on after this one, where other shells under -e end the substitution with its status.
			site := p.site(p.yields, start(s), end(s))
			p.statement(s, r)
			p.insert(end(s), " || "+quietly(fmt.Sprint("_sc_note ", site)))
		default:
			p.statement(s, r)
		}
	}
}

func (p *prober) readsPipeStatus(s *syntax.Stmt) bool {
	return strings.Contains(strings.ToLower(p.text[start(s):end(s)]), "pipestatus")
}

func (p *prober) statement(s *syntax.Stmt, r role) {
	_, isList := s.Cmd.(*syntax.BinaryCmd)
	switch background := s.Background || s.Coprocess || s.Disown; {
	case background && (isList || s.Negated || p.lasting): // a probe would take the place of $!
		p.command(s, tested)
	case s.Negated && r == required:
		p.negation(s)
	case s.Negated:
		p.command(s, tested)
	case isPipeline(s) && r == required:
		p.insert(start(s), " { { ")
		checks := p.pipeline(s, r)
		p.insert(end(s), p.groupEnd+p.check(s)+checks+"; } ")
	case p.lasting && r == required && !isList:
		p.checked(s)
	default:
		p.command(s, r)
	}
}

func (p *prober) negation(s *syntax.Stmt) {
	site, checks := p.site(Negation, start(s), end(s)), ""
	p.insert(start(s), " { ")
	p.insert(p.afterBang(s), " { ")
	if isPipeline(s) {
		checks = p.pipeline(s, required)
	} else {
		p.parts(s, tested, dropped)
	}
	note := ""
	if !looksUp(s) {
		note = " || " + quietly(fmt.Sprint("_sc_note ", site))
	}
	p.insert(end(s), fmt.Sprintf("%s; } || _sc_stop %d 1%s; } ", note, site, p.check(s)+checks))
}

// afterBang is where the command of a negated statement starts.
func (p *prober) afterBang(s *syntax.Stmt) int {
	return len(p.text) - len(strings.TrimLeft(p.text[start(s)+len("!"):], " \t"))
}

// pipeline watches the stages of s, and returns the statements that stop the script if one has failed.
func (p *prober) pipeline(s *syntax.Stmt, r role) (checks string) {
	stages := flatten(s, syntax.Pipe, syntax.PipeAll)
	for i, stage := range stages {
		if i == len(stages)-1 || r == tested || showsShellState(stage) {
			nested(&p.subshells, func() { p.command(stage, r) })
			continue
		}
		kind := Stage
		if r == dropped {
			kind = p.yields
		}
		from := start(stage)
		if i == 0 && s.Negated { // the parser starts this stage at the !
			from = p.afterBang(s)
		}
		site := p.site(kind, from, end(stage))
		next := stages[i+1]
		p.sites[site].ReaderQuits = commandName(next) == "head" || commandName(next) == "grep" && word(next, 1) == "-q"
		markTails(stage, p.tails)
		p.watched(site, from, end(stage), func() { nested(&p.subshells, func() { p.command(stage, r) }) })
		checks += fmt.Sprintf("; %s || _sc_stage %d", quietly(fmt.Sprint("_sc_held ", site)), site) + p.check(s)
	}
	return checks
}

// andList turns "a && b" into "a; is $? && b", so that -e sees the failure of a. A test stays
// a condition if something other than a test follows it.
func (p *prober) andList(s *syntax.Stmt) {
	operands := flatten(s, syntax.AndStmt)
	lastCommand := len(operands) - 1
	for lastCommand > 0 && isTest(operands[lastCommand]) {
		lastCommand--
	}
	last := commandName(operands[len(operands)-1])
	isCondition := func(i int) bool {
		return i < lastCommand && isTest(operands[i]) || last == "break" || last == "continue"
	}
	p.insert(start(s), " { ")
	for i, operand := range operands[:len(operands)-1] {
		if isCondition(i) {
			p.operand(operand)
			continue
		}
		if p.lasting {
			p.statement(operand, required)
			continue
		}
		site := p.site(Operand, start(operand), end(operand))
		p.insert(start(operand), " { ")
		p.statement(operand, required)
		stop := ""
		if p.isSimple(operand) { // to the left of ||, the statements inside any other would lose -e
			stop = fmt.Sprintf(` || _sc_stop %d "$?"`, site)
		}
		p.insert(end(operand), stop+p.groupEnd+"; "+quietly("_sc_is")+" ")
	}
	p.statement(operands[len(operands)-1], required)
	if p.tails[s] { // a condition that does not hold is no failure of the stage
		p.insert(end(s), "; { :; } 2>/dev/null")
	}
	p.insert(end(s), "; } ")
}

// operand probes a condition to the left of &&, whose arguments are not what it tests.
func (p *prober) operand(s *syntax.Stmt) {
	if _, isList := s.Cmd.(*syntax.BinaryCmd); isList {
		p.command(s, tested)
	} else {
		p.parts(s, tested, dropped)
	}
}

// command probes what is inside s, whose own status has the role r.
func (p *prober) command(s *syntax.Stmt, r role) {
	list, isList := s.Cmd.(*syntax.BinaryCmd)
	switch {
	case !isList:
		p.parts(s, r, r)
	case isPipeline(s):
		p.pipeline(s, r)
	case list.Op == syntax.OrStmt:
		p.statement(list.X, tested)
		p.statement(list.Y, r)
	case r == required:
		p.andList(s)
	default:
		p.statement(list.X, r)
		p.statement(list.Y, r)
	}
}

// parts probes the statements inside a command that is no list, which have the role inner,
// and its substitutions, unless their role is tested.
func (p *prober) parts(s *syntax.Stmt, inner, substitutions role) {
	decisive := decisiveSubstitution(s)
	kindOf := func(n syntax.Node, stmts []*syntax.Stmt) Kind {
		if substitutions == required && runsOutputOf(s, n) && !slices.ContainsFunc(stmts, asks) {
			return Code
		}
		return Substitution
	}
	var visit func(syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			if n != s {
				p.statement(n, inner)
			}
			return n == s
		case *syntax.Block:
			p.list(n.Stmts, inner)
		case *syntax.Subshell:
			nested(&p.subshells, func() { p.list(n.Stmts, inner) })
		case *syntax.IfClause:
			for ; n != nil; n = n.Else {
				p.list(n.Cond, tested)
				p.list(n.Then, inner)
			}
		case *syntax.WhileClause:
			p.list(n.Cond, tested)
			nested(&p.loops, func() { p.list(n.Do, inner) })
		case *syntax.ForClause:
			syntax.Walk(n.Loop, visit)
			nested(&p.loops, func() { p.list(n.Do, inner) })
		case *syntax.FuncDecl:
			if !p.copiesCode {
				p.statement(n.Body, required)
			}
		case *syntax.CmdSubst:
			if n == decisive && !p.hasEscapes(n) {
				nested(&p.subshells, func() { p.list(n.Stmts, inner) })
			} else if substitutions != tested && !n.TempFile && !n.ReplyVar {
				p.substitution(kindOf(n, n.Stmts), n.Stmts, int(n.Right.Offset()), p.hasEscapes(n))
			}
		case *syntax.ProcSubst:
			if substitutions != tested {
				p.substitution(kindOf(n, n.Stmts), n.Stmts, int(n.Rparen.Offset()), false)
			}
		case *syntax.CoprocClause:
		default:
			return true
		}
		return false
	}
	syntax.Walk(s, visit)
}

// hasEscapes reports whether n is in backquotes whose text the shell rewrites before it parses it.
func (p *prober) hasEscapes(n *syntax.CmdSubst) bool {
	return n.Backquotes && strings.Contains(p.text[n.Left.Offset():n.Right.Offset()], `\`)
}

// substitution watches the statements of a substitution that closes at the given offset.
func (p *prober) substitution(kind Kind, stmts []*syntax.Stmt, closing int, opaque bool) {
	if len(stmts) == 0 || len(stmts) == 1 && (stmts[0].Cmd == nil || showsShellState(stmts[0])) {
		return // such as $(<file)
	}
	defer func(outer Kind) { p.yields = outer }(p.yields)
	p.yields = kind
	inside := func() {
		if p.isBash { // as it is without inherit_errexit
			p.insert(start(stmts[0]), quietly("_sc_lax")+"; ")
		}
		if !opaque {
			p.list(stmts, dropped)
		}
	}
	if last := stmts[len(stmts)-1]; looksUp(last) {
		inside()
	} else {
		p.watched(p.site(kind, start(stmts[0]), min(end(last), closing)), start(stmts[0]), closing, inside)
	}
}

// isSimple reports whether s holds no statements that -e could stop at.
func (p *prober) isSimple(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return !s.Negated
	case *syntax.CallExpr:
		name := commandName(s)
		return !s.Negated && (name != "" || len(p.functions) == 0 && len(cmd.Args) > 0) &&
			!p.functions[name] && name != "eval" && name != "." && name != "source"
	}
	return false
}
