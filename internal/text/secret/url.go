package secret

import (
	"net/url"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// Unlike url.Parse, these accept several URLs in one value, and passwords that are not escaped.
var (
	userInfo = lazy.Regexp(`(\w*)://([^\s:/]*):([^\s/]+)@`)
	portOnly = lazy.Regexp(`^\d+[?#].*=`)
	inQuery  = lazy.Regexp(`(?i)[?&;](password=)([^\s&;]+)`)
)

// inURLs returns the passwords of the URLs in value. Each counts in its place in a
// URL, and elsewhere too if it is long and does not merely repeat the user or the scheme.
func inURLs(value string) (found []secret) {
	if !strings.Contains(value, "://") {
		return nil
	}
	if strings.Contains(value, "@") {
		for _, m := range userInfo().FindAllStringSubmatch(value, -1) {
			scheme, user, password := m[1], m[2], m[3]
			if portOnly().MatchString(password) { // as in http://host:80?to=me@example.com
				continue
			}
			for _, form := range encodings(password) {
				for _, name := range encodings(user) {
					found = append(found, secret{before: name + ":", value: form, after: "@"})
				}
				if password != user && !strings.HasPrefix(scheme, password) {
					found = append(found, spellings(form)...)
				}
			}
		}
	}
	if strings.Contains(value, "=") {
		for _, m := range inQuery().FindAllStringSubmatch(value, -1) {
			for _, form := range encodings(m[2]) {
				found = append(append(found, secret{before: m[1], value: form}), spellings(form)...)
			}
		}
	}
	return found
}

// encodings returns a part of a URL as it is written, decoded, and encoded again in the usual ways.
func encodings(part string) []string {
	plain, err := url.PathUnescape(part)
	if err != nil {
		plain = part
	}
	return append([]string{part, plain}, percentEncoded(plain)...)
}

// percentEncoded returns text as programs write it in the parts of a URL, with upper and lower case digits.
func percentEncoded(text string) []string {
	query := url.QueryEscape(text)
	spaced := strings.ReplaceAll(query, "+", "%20")
	forms := []string{
		query, spaced, strings.ReplaceAll(spaced, "%2F", "/"), url.PathEscape(text), url.User(text).String(),
	}
	for _, form := range forms {
		if strings.Contains(form, "%") {
			forms = append(forms, escape().ReplaceAllStringFunc(form, strings.ToLower))
		}
	}
	return forms
}

var escape = lazy.Regexp(`%..`)
