// Package starcheck is the root of a tool that tests command-line programs with
// Starlark scripts. The command is cmd/starcheck, and package suite runs cases from Go.
package starcheck
