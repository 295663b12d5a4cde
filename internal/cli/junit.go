package cli

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"

	"github.com/starcheck/starcheck/internal/report"
)

func junitKind() fileKind {
	return fileKind{flag: "junit", noun: "a JUnit report", reporter: report.NewJUnit, recognises: isJUnit}
}

func isJUnit(head string) bool {
	root := rootElement(head)
	return root == "testsuites" || root == "testsuite"
}

// rootElement returns the name of the element that text starts with, or "" if it is not XML.
func rootElement(text string) string {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The names that matter are ASCII, whatever encoding is declared.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return ""
			}
		}
	}
}
