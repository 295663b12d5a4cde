package dox

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func streams() []string {
	return []string{
		stream("start -", "run TestA", "output TestA \"é\\\n", "pass TestA", "pass -"),
		stream("run TestA", "run TestA/b", "output TestA/b --- FAIL: TestA/b\n", "fail TestA/b", "fail TestA",
			"fail -"),
		`{"ImportPath":"p","Action":"build-output","Output":"x\n"}` + "\n" +
			"text" + `{"Action":"fail","Package":"p","Elapsed":0.5,"FailedBuild":"p"}`,
	}
}

func FuzzAStreamReadsTheSameInAnyPieces(f *testing.F) {
	fuzztest.Text(f, 900, streams(), func(t *testing.T, events string) {
		var pieces found
		pieces.Summary, _ = Read(iotest.OneByteReader(strings.NewReader(events)), pieces.handler())
		if whole := read(t, events); !reflect.DeepEqual(whole, pieces) {
			t.Errorf("%+v, but in pieces %+v", whole, pieces)
		}
		// Whatever came before, a package that is cut short is no success.
		last := stream("run TestLast", "pass TestLast", "pass -")
		cut := strings.Index(last, "\n") + 1 + len(events)%(len(last)-strings.Index(last, "\n")-2)
		if read(t, events+"\n"+last[:cut]).OK() {
			t.Errorf("OK, though it ends in %q", last[:cut])
		}
	})
}

func FuzzTheQuickParserAgreesWithEncodingJSON(f *testing.F) {
	seeds := append(strings.Split(strings.Join(streams(), ""), "\n"), `{"Action":"pass","Elapsed":NaN}`,
		`{"Action":"pass","Elapsed":Infinity}`)
	fuzztest.Text(f, 2000, seeds, func(t *testing.T, line string) {
		var quick, slow event
		if !quick.parseCommon([]byte(line)) {
			return
		}
		if math.IsNaN(quick.Elapsed) || math.IsInf(quick.Elapsed, 0) {
			t.Errorf("it took %v seconds", quick.Elapsed)
		}
		if !utf8.ValidString(line) || json.Unmarshal([]byte(line), &slow) != nil {
			return
		}
		fields := func(e event) string {
			return fmt.Sprintf("%q %q %q %q %v", e.Action.decode(), e.Package.decode(), e.Test.decode(),
				e.Output.decode(), e.Elapsed)
		}
		if fields(quick) != fields(slow) {
			t.Errorf("got %s, want %s", fields(quick), fields(slow))
		}
	})
}

func FuzzASentenceKeepsEveryLetterAndDigit(f *testing.F) {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return -1
			}
			return unicode.ToUpper(unicode.ToLower(r))
		}, text)
	}
	fuzztest.Text(f, 2000, []string{"ParseJSON_ReadsUTF8IDs", "ÉtéIs2Hot/a_b.go/x=-1.5", "HTTPServer/URLs#01"},
		func(t *testing.T, name string) {
			if got := Sentence("TestA" + name); !strings.Contains(name, `\`) && letters(got) != letters("A"+name) {
				t.Errorf("got %q", got)
			}
		})
}
