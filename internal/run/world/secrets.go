package world

import (
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/secret"
)

func secretsOf(s Settings) secret.Set {
	return secret.FromEnv(slices.Concat(s.CallerEnv, s.CaseEnv)).ExceptSpeltIn(s.Root)
}

// Secrets returns the values that Mask hides.
func (h *Host) Secrets() secret.Set { return h.secrets }

// Mask returns e without the values of the caller's secret variables.
func (h *Host) Mask(e event.Event) event.Event { return h.secrets.MaskEvent(e) }

// RowName returns the name by which a table's row goes: its own, with a stand-in for each secret.
func (h *Host) RowName(row string) string { return h.secrets.MaskRow(row) }

// MaskFailure is Mask for one failure.
func (h *Host) MaskFailure(f event.Failure) event.Failure { return h.secrets.MaskFailure(f) }

// Mask returns text without the values of the caller's secret variables.
func (w *World) Mask(text string) string { return w.host.secrets.Mask(text) }

// SecretIn returns the name of a secret variable of the caller's whose value is in text, or "".
func (w *World) SecretIn(text string) string { return w.host.secrets.In(text) }
