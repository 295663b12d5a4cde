package load

type container struct{ cpus float64 }

func limits() container { return container{} }

// Now gives a sample that shows no idle processor.
func Now() Sample { return Sample{} }

// HasSpareMemory is false, since it is not measured.
func HasSpareMemory() bool { return false }
