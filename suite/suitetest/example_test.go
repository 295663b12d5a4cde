package suitetest_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/suite/suitetest"
)

var greeting = flag.String("greeting", "hello", "what to say")

// greet stands for the main function of the program under test.
func greet() {
	flag.Parse()
	fmt.Println(*greeting, flag.Arg(0))
}

func TestMain(m *testing.M) {
	suitetest.Main(m, map[string]func(){"greet": greet})
}

// The cases in testdata/greet.star run the function above as the program greet.
func TestGreet(t *testing.T) {
	suitetest.Run(t, suite.Config{}, "testdata/greet.star")
}

// This file is the whole of it: TestMain names the programs, and a test runs the cases.
func Example() {}
