package crash

import "time"

// LoggedFault finds none here.
func LoggedFault(int, string, time.Time) (Fault, bool) { return Fault{}, false }
