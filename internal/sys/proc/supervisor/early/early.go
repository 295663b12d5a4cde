// Package early supervises a run during the program's initialization, which spares the supervisor
// that of most libraries: about a sixth of a short run. Only the command's main package may import it.
package early
