package eval

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.starlark.net/syntax"
)

func literalsOf(file *syntax.File, err error) (all []string) {
	if err != nil {
		return []string{err.Error()}
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Literal); ok {
			start, end := literal.Span()
			all = append(all, fmt.Sprintf("%v %v %v %q %q", start, end, literal.Token, literal.Raw, literal.Value))
		}
		return true
	})
	return all
}

func TestTheShortcutForLongLiteralsChangesNoTree(t *testing.T) {
	long := strings.Repeat("é line\n", longLiteral/7)
	inside := []string{long, long, "\n", "é", `\\`, `\"`, `\n`, `"`, `'`, "#", " ", `'''`, `"""`}
	between := []string{", ", ", ", ", # it's \\\n", `, "#\"", `, ", 'a\\\nb', ", " or", ",\n"}
	random := rand.New(rand.NewPCG(3, 9))
	shortcuts := 0
	for range 400 {
		text := "x = ["
		for range 1 + random.IntN(3) {
			quote := []string{`"""`, `'''`}[random.IntN(2)]
			text += []string{"", "", "r", "b", "rb"}[random.IntN(5)] + quote
			for range random.IntN(4) {
				text += inside[random.IntN(len(inside))]
			}
			text += quote + between[random.IntN(len(between))]
		}
		text += "1]\n"
		shortcuts += len(longBodies(text))
		got, want := literalsOf(parse("t", text)), literalsOf(Dialect().Parse("t", text, 0))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("the trees differ for %q", strings.ReplaceAll(text, long, "LONG\n"))
		}
	}
	if shortcuts < 50 {
		t.Errorf("the shortcut was taken only %d times", shortcuts)
	}
}
