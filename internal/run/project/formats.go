package project

import (
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/format/clitest"
	"github.com/starcheck/starcheck/internal/format/cram"
	"github.com/starcheck/starcheck/internal/format/littlecheck"
	"github.com/starcheck/starcheck/internal/format/markdown"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/format/testscript"
)

// formats lists the kinds of test file. The first that claims a path has it.
var formats = []format.Definition{
	star.Definition,
	clitest.Definition,
	littlecheck.Definition,
	cram.Definition,
	testscript.Definition,
	markdown.Definition,
}
