//go:build !amd64

package supervisor

import "golang.org/x/sys/unix"

const sysMemfdCreate = unix.SYS_MEMFD_CREATE
