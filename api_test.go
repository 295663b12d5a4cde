package starcheck_test

import (
	"flag"
	"go/ast"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var updateAPI = flag.Bool("update-api", false, "write api.txt")

// publicAPI lists what other modules can use, a line for each function, type, field, constant and variable.
func publicAPI(t *testing.T) (lines []string) {
	for _, f := range productFiles(t) {
		if strings.HasPrefix(f.pkg, "internal/") || strings.HasPrefix(f.pkg, "cmd/") {
			continue
		}
		add := func(name, rest string) { lines = append(lines, strings.TrimSpace(f.pkg+": "+name+" "+rest)) }
		for _, decl := range f.syntax.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				name := decl.Name.Name
				if decl.Recv != nil {
					name = strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*") + "." + name
				}
				if decl.Name.IsExported() && ast.IsExported(name) {
					add(name, types.ExprString(decl.Type))
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					listSpec(spec, decl.Tok.String(), add)
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func listSpec(spec ast.Spec, keyword string, add func(name, rest string)) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			if name.IsExported() {
				add(name.Name, keyword)
			}
		}
	case *ast.TypeSpec:
		fields, isStruct := spec.Type.(*ast.StructType)
		if !spec.Name.IsExported() {
			return
		} else if !isStruct {
			add(spec.Name.Name, "type "+types.ExprString(spec.Type))
			return
		}
		add(spec.Name.Name, "struct")
		for _, field := range fields.Fields.List {
			if len(field.Names) == 0 {
				add(spec.Name.Name, "embeds "+types.ExprString(field.Type))
			}
			for _, name := range field.Names {
				if name.IsExported() {
					add(spec.Name.Name+"."+name.Name, types.ExprString(field.Type))
				}
			}
		}
	}
}

func TestThePublicAPIIsAsListed(t *testing.T) {
	got := publicAPI(t)
	if *updateAPI {
		if err := os.WriteFile("api.txt", []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listing, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(listing)), "\n")
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("not in api.txt: %s", line)
		}
	}
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("no longer there: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if the docs and the changelog show this, run: go test . -update-api")
	}
}

func TestNoPublicSignatureMentionsAnInternalType(t *testing.T) {
	api := publicAPI(t)
	for _, f := range productFiles(t) {
		for _, spec := range f.syntax.Imports {
			path := strings.Trim(spec.Path.Value, `"`)
			name := path[strings.LastIndexByte(path, '/')+1:]
			if spec.Name != nil {
				name = spec.Name.Name
			}
			if !strings.HasPrefix(path, module+"internal/") || f.pkg == "interp" && name == "world" {
				continue // interp uses the public world too, in other files
			}
			for _, line := range api {
				if signature, ours := strings.CutPrefix(line, f.pkg+": "); ours && strings.Contains(signature, name+".") {
					t.Errorf("%s mentions %s", line, path)
				}
			}
		}
	}
}
