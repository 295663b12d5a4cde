//go:build !linux

package shell

// waiter returns a function that waits until one of fds may be readable, and one that releases it.
func waiter(fds []int) (wait, release func()) { return func() { poll(fds) }, func() {} }
