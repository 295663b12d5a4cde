package project

import (
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/format/clitest"
	"github.com/starcheck/starcheck/internal/format/cram"
	"github.com/starcheck/starcheck/internal/format/littlecheck"
	"github.com/starcheck/starcheck/internal/format/markdown"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/format/testscript"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/caseid"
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

// keepFormat drops all formats but the named one, which it configures for use by its subcommand.
func (p *project) keepFormat(name string) {
	var kept []plan.Format
	for _, f := range p.source.Formats {
		if commanded, ok := f.Format.(format.Commanded); ok && f.Definition.Name == name {
			own, claims := commanded.ForCommand()
			kept = append(kept, plan.Format{Format: own, Definition: format.Definition{Name: name, Claims: claims}})
		}
	}
	p.source.Formats, p.source.Outside = kept, true
}

// prepareStep returns the first step of the set-up, which calls a case's Prepare, if any case has one.
func prepareStep(planned *plan.Plan) []func(*world.World) error {
	byCase := map[caseid.ID]func(*world.World) error{}
	for _, e := range planned.Entries {
		if e.Code.Prepare != nil {
			byCase[caseid.Of(e.Case).Test()] = e.Code.Prepare
		}
	}
	if len(byCase) == 0 {
		return nil
	}
	return []func(*world.World) error{func(w *world.World) error {
		if prepare := byCase[caseid.Of(w.Case()).Test()]; prepare != nil {
			return prepare(w)
		}
		return nil
	}}
}
