package main

import (
	"slices"
	"strconv"
)

// rows lists the comparisons.
func rows() []row {
	return slices.Concat(everydayRows(), []row{rebuildRow()}, casesRows(), cramRows(), txtarRows(), linesRows(),
		[]row{littlecheckRow(), doxRow(), repeatRow()}, featureRows(), matchScaleRows(), scaleRows())
}

func doxRow() row {
	sentences := map[string]int{
		`^ ✔ HandleInput closes`: eventPackages * (eventTests - eventFailures),
		`^ x HandleInput closes`: eventPackages * eventFailures,
		`got 2, want 1$`:         eventPackages * eventFailures,
	}
	return row{
		name: "dox", prepare: writeEvents, maxRatio: 0.2, maxMiB: 30,
		ours: command{tool: starcheck, args: []string{"dox"}, stdin: eventsFile, status: 1, lines: sentences},
		peer: command{tool: gotestdox, stdin: eventsFile, status: 1, lines: sentences},
	}
}

func repeatRow() row {
	n := strconv.Itoa(5000)
	return row{
		name: "repeat", maxRatio: 0.9,
		ours: command{
			tool: starcheck, args: []string{"repeat", "--binary", "/bin/true", "-n", n, "--max", "2"},
			lines: map[string]int{"^" + n + "/" + n + " PASSED$": 1},
		},
		peer: command{
			tool: stress, args: []string{"-count", n, "-p", "2", "/bin/true"},
			lines: map[string]int{" " + n + " runs total, 0 failures": 1},
		},
	}
}
