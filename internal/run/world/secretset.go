package world

import "github.com/starcheck/starcheck/internal/text/secret"

// Secrets returns the values that Mask hides.
func (h *Host) Secrets() secret.Set { return h.secrets }
