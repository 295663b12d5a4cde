package dox_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/starcheck/starcheck/dox"
)

func ExampleSentence() {
	fmt.Println(dox.Sentence("TestHandleInput_ClosesInput"))
	fmt.Println(dox.Sentence("TestIPv6Listener/rejects_bad_URLs"))
	// Output:
	// HandleInput closes input
	// IPv6 listener rejects bad URLs
}

func ExampleRead() {
	events := `{"Action":"run","Package":"shop","Test":"TestAddsTax"}
{"Action":"output","Package":"shop","Test":"TestAddsTax","Output":"got 10, want 12\n"}
{"Action":"fail","Package":"shop","Test":"TestAddsTax"}
{"Action":"fail","Package":"shop"}`

	summary, err := dox.Read(strings.NewReader(events), dox.Handler{
		Package: func(p dox.Package) error {
			for _, t := range p.Tests {
				fmt.Printf("%s: %s (%s): %s", p.Name, t.Sentence, t.Status, t.Output())
			}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Problem())
	// Output:
	// shop: Adds tax (fail): got 10, want 12
	// 1 test failed
}

// A Reader can be the standard output of go test, as an exec.Cmd's Stdout.
func ExampleReader() {
	reader := dox.NewReader(dox.Handler{})
	fmt.Fprintln(reader, `{"Action":"start","Package":"shop"}`)
	summary, _ := reader.Finish()
	fmt.Println(summary.OK(), summary.Problem())
	// Output: false the events of 1 package were cut short
}
