package reference

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

const undocumented = "It has no docstring."

// summary is the first sentence of a doc, on one line.
func summary(doc string) string {
	paragraph, _, _ := strings.Cut(doc, "\n\n")
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(paragraph), " "), ". ")
	return strings.TrimSuffix(sentence, ".")
}

// Index lists every name with its first sentence, as plain text.
func (b Book) Index() string {
	var out strings.Builder
	for _, s := range b {
		if out.WriteString(s.title); s.doc != "" {
			out.WriteString(": " + summary(s.doc))
		}
		for _, e := range s.entries {
			out.WriteString(strings.TrimRight(fmt.Sprintf("\n  %-19s %s", e.name, summary(e.doc)), " "))
		}
		out.WriteString("\n\n")
	}
	return out.String() +
		"`starcheck doc NAME` explains a function, a module such as re, or a file such as json.star.\n"
}

func (b Book) text() string {
	var blocks []string
	for _, s := range b {
		if s.doc != "" {
			blocks = append(blocks, s.doc+"\n")
		}
		if s.isFile && len(s.entries) > 0 {
			blocks = append(blocks, s.load()+"\n")
		}
		for _, e := range s.entries {
			block := e.signature + "\n"
			for line := range strings.SplitSeq(cmp.Or(e.doc, undocumented), "\n") {
				block += strings.TrimRight("    "+line, " ") + "\n"
			}
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n")
}

// load is the statement that brings in a file's entries.
func (s section) load() string {
	text := fmt.Sprintf("load(%q", "@"+s.library+"//"+s.title)
	for _, e := range s.entries {
		text += fmt.Sprintf(", %q", e.name)
	}
	return text + ")"
}

// Markdown is the reference page.
func (b Book) Markdown() string {
	var out strings.Builder
	out.WriteString("# Reference\n\nEvery built-in, and every helper that `load` finds under `@stdlib`. " +
		"`starcheck doc NAME` shows one of them.\n" +
		"This page is the output of `starcheck doc --markdown`; `make reference` writes it.\n\n" +
		"| Section | Names |\n|---|---|\n")
	anchor := strings.NewReplacer(" ", "-", ".", "", "/", "")
	for _, s := range b {
		names := make([]string, len(s.entries))
		for i, e := range s.entries {
			names[i] = "`" + e.name + "`"
		}
		fmt.Fprintf(&out, "| [%s](#%s) | %s |\n",
			s.title, anchor.Replace(strings.ToLower(s.title)), strings.Join(names, ", "))
	}
	for _, s := range b {
		fmt.Fprintf(&out, "\n## %s\n", s.title)
		if s.isFile && len(s.entries) > 0 {
			fmt.Fprintf(&out, "\n`%s`\n", s.load())
		}
		if s.doc != "" {
			fmt.Fprintf(&out, "\n%s\n", escapeHTML(s.doc))
		}
		for _, e := range s.entries {
			fmt.Fprintf(&out, "\n### `%s`\n\n%s\n", e.signature, escapeHTML(cmp.Or(e.doc, undocumented)))
		}
	}
	return out.String()
}

// escapeHTML keeps a text such as <name>, outside code, from being read as HTML.
func escapeHTML(doc string) string {
	codeOrTag := regexp.MustCompile("(?m)^    .*|(?s:```.*?```)|`[^`]*`|<")
	return codeOrTag.ReplaceAllStringFunc(doc, func(found string) string {
		if found == "<" {
			return "&lt;"
		}
		return found
	})
}
