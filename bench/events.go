package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// These sizes make 100 MB of events.
const (
	eventsFile    = "events.json"
	eventPackages = 100
	eventTests    = 610 // in each package
	eventFailures = 5   // in each package
	eventLogs     = 4   // lines that each test logs
)

// writeEvents writes what go test -json prints for a large module.
func writeEvents(dir string) error {
	file, err := os.Create(filepath.Join(dir, eventsFile))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for p := range eventPackages {
		emit := func(action, rest string) {
			fmt.Fprintf(
				w,
				`{"Time":"2026-01-02T15:04:05.123456789Z","Action":%q,"Package":"example.com/shop/part%d"%s}`+"\n",
				action,
				p,
				rest,
			)
		}
		emit("start", "")
		for t := range eventTests {
			// Unique, because gotestdox pools the output of tests that share a name.
			name := fmt.Sprintf("TestHandleInput_ClosesHTTPBodyAfterReading/case_%d", p*eventTests+t)
			test := fmt.Sprintf(`,"Test":%q`, name)
			say := func(line string) { emit("output", fmt.Sprintf(`%s,"Output":%q`, test, line+"\n")) }
			emit("run", test)
			say("=== RUN   " + name)
			for i := range eventLogs {
				say(fmt.Sprintf(`    input_test.go:%d: read "part %d"`, 40+i, i))
			}
			action, word := "pass", "PASS"
			if t%(eventTests/eventFailures) == 0 {
				action, word = "fail", "FAIL"
				say("    input_test.go:50: got 2, want 1")
			}
			say("--- " + word + ": " + name + " (0.01s)")
			emit(action, test+`,"Elapsed":0.01`)
		}
		emit("output", `,"Output":"FAIL\n"`)
		emit("fail", `,"Elapsed":6.5`)
	}
	return errors.Join(w.Flush(), file.Close())
}
