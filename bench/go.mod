module github.com/starcheck/starcheck/bench

go 1.26.0

tool (
	github.com/bitfield/gotestdox/cmd/gotestdox
	github.com/rogpeppe/go-internal/cmd/testscript
	golang.org/x/tools/cmd/stress
)

require github.com/rogpeppe/go-internal v1.16.0

require (
	github.com/bitfield/gotestdox v0.2.3 // indirect
	github.com/fatih/color v1.15.0 // indirect
	github.com/mattn/go-colorable v0.1.13 // indirect
	github.com/mattn/go-isatty v0.0.19 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.39.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)
