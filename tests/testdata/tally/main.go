// Tally counts the lines of files. It is the Go program that the suite builds and tests.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"time"
)

func main() {
	sum := flag.Bool("sum", false, "print the total")
	flag.Parse()
	files, status := 0, 0
	for _, name := range flag.Args() {
		start := time.Now()
		content, err := os.ReadFile(name)
		if err != nil {
			fmt.Fprintln(os.Stderr, "warning: skipped", name)
			status = 1
			continue
		}
		files++
		fmt.Printf("%s: %d lines in %v\n", name, bytes.Count(content, []byte("\n")), time.Since(start))
	}
	if *sum {
		fmt.Printf("total: %d files\n", files)
	}
	os.Exit(status)
}
