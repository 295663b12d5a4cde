package suite_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/world"
)

// printVerdicts is a reporter.
var printVerdicts = event.ReporterFunc(func(e event.Event) error {
	if end, ok := e.(event.CaseEnd); ok {
		fmt.Println(end.Verdict, end.ID)
		for _, f := range end.Failures {
			fmt.Println(" ", f.Error())
		}
	}
	return nil
})

func Example() {
	result, err := suite.Run(context.Background(), suite.Config{}, "testdata/example/sort.star")
	fmt.Println(result.Pass, result.OK(), err)
	// Output: 1 true <nil>
}

func Example_reporter() {
	cfg := suite.Config{Reporters: []event.Reporter{printVerdicts}}
	if _, err := suite.Run(context.Background(), cfg, "testdata/example/sort.star"); err != nil {
		log.Fatal(err)
	}
	// Output: pass sort.star
}

// A built-in gets the case's world, and acts through it.
func Example_builtin() {
	checkSize := interp.Builtin{
		Name: "check_size", Params: "path, most=1024",
		Doc: "Fails the case if a file is larger than most.",
		Fn: func(c *interp.Call) (starlark.Value, error) {
			name, most := c.Text("path"), c.Int("most", 0)
			if err := c.Err(); err != nil {
				return nil, err
			}
			path, err := c.World().Readable(name)
			if err != nil {
				return nil, err
			}
			info, err := os.Stat(path)
			if err != nil {
				return nil, err
			}
			if info.Size() > int64(most) {
				return nil, &event.Failure{Kind: event.KindCheck, Message: fmt.Sprintf("%s has %d bytes", name, info.Size())}
			}
			c.World().Checked(name + " is small enough")
			return starlark.None, nil
		},
	}
	cfg := suite.Config{Builtins: []interp.Builtin{checkSize}, Reporters: []event.Reporter{printVerdicts}}
	if _, err := suite.Run(context.Background(), cfg, "testdata/example/size.star"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// fail size.star
	//   size.star:3:1: note has 5 bytes
}

func Example_library() {
	acme := fstest.MapFS{"greet.star": {Data: []byte(`greeting = "hello"`)}} // or an embed.FS
	cfg := suite.Config{Libraries: map[string]fs.FS{"acme": acme}, Reporters: []event.Reporter{printVerdicts}}
	if _, err := suite.Run(context.Background(), cfg, "testdata/example/greet.star"); err != nil {
		log.Fatal(err)
	}
	// Output: pass greet.star
}

func Example_allowProgram() {
	cfg := suite.Config{
		Reporters: []event.Reporter{printVerdicts},
		AllowProgram: func(path string, _ []string) error {
			if filepath.Base(path) != "git" {
				return errors.New("only git is allowed here")
			}
			return nil
		},
	}
	if _, err := suite.Run(context.Background(), cfg, "testdata/example/sort.star"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// fail sort.star
	//   sort.star:1:13: sort may not be run: only git is allowed here
}

// Cancelling ends the running programs, and still cleans up and reports.
func Example_cancel() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	cancelAtStart := event.ReporterFunc(func(e event.Event) error {
		if _, ok := e.(event.CaseStart); ok {
			cancel()
		}
		return nil
	})
	result, err := suite.Run(ctx, suite.Config{Reporters: []event.Reporter{cancelAtStart}}, "testdata/example/sort.star")
	fmt.Println(result.NotRun, err)
	// Output: 1 context canceled
}

// Setup and CaseEnv prepare every case, and Only narrows what scripts may call.
func Example_setup() {
	cfg := suite.Config{
		Builtins: builtins.Only("run"),
		CaseEnv:  []string{"NAME=Ada"},
		Setup: func(w *world.World) error {
			return os.WriteFile(w.Abs("greeting"), []byte("hello\n"), 0o644)
		},
		Reporters: []event.Reporter{printVerdicts},
	}
	if _, err := suite.Run(context.Background(), cfg, "testdata/example/narrow.star"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// fail narrow.star
	//   narrow.star:5:1: remove() is not among the built-ins that scripts may call here
}
