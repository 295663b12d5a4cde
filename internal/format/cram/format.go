// Package cram is the format of cram files.
package cram

import (
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "cram", Listed: true, New: func(*format.Project, *eval.Call) format.Format { return files{} },
}

type files struct{}

func (files) Claim(format.Path) string { return "" }

func (files) Cases(format.File) ([]format.Case, error) { return nil, nil }
