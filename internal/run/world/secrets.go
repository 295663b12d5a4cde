package world

import (
	"slices"

	"github.com/starcheck/starcheck/internal/text/secret"
)

func secretsOf(s Settings) secret.Set {
	return secret.FromEnv(slices.Concat(s.CallerEnv, s.CaseEnv)).ExceptSpeltIn(s.Root)
}

// Mask returns text without the values of the caller's secret variables.
func (w *World) Mask(text string) string { return w.host.Secrets.Mask(text) }

// SecretIn returns the name of a secret variable of the caller's whose value is in text, or "".
func (w *World) SecretIn(text string) string { return w.host.Secrets.In(text) }
