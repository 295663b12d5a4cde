package stall

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// maxDescriptors bounds those of one process that are searched for the other end of a pipe.
const maxDescriptors = 256

// files says what the descriptors of a tree's processes lead to. Its tables are read when first needed.
type files struct {
	pipes   func() map[string][]pipeEnd // by the descriptors' link
	host    func() map[string]bool      // the links of this process's descriptors
	sockets func() map[string]socket
}

type pipeEnd struct {
	holder *process
	writes bool
}

type socket struct {
	address string // its own if it listens, or else its peer's
	listens bool
}

func newFiles(t *tree) *files {
	return &files{
		pipes: sync.OnceValue(t.pipeEnds), host: sync.OnceValue(hostLinks), sockets: sync.OnceValue(readSockets),
	}
}

func hostLinks() map[string]bool {
	links := map[string]bool{}
	for _, fd := range numbered("/proc/self/fd") {
		target, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
		links[target] = true
	}
	return links
}

func (t *tree) pipeEnds() map[string][]pipeEnd {
	ends := map[string][]pipeEnd{}
	for _, p := range t.all {
		fds := numbered(procDir(p.pid) + "/fd")
		for _, fd := range fds[:min(len(fds), maxDescriptors)] {
			// The link's own permissions tell how the descriptor was opened.
			if target := link(p.pid, fd); strings.HasPrefix(target, "pipe:") {
				info, err := os.Lstat(fdPath(p.pid, fd))
				ends[target] = append(ends[target], pipeEnd{p, err == nil && info.Mode()&0o200 != 0})
			}
		}
	}
	return ends
}

// isPrivatePipe reports whether p alone holds both ends of a pipe.
func (f *files) isPrivatePipe(p *process, fd int) bool {
	ends := f.pipes()[link(p.pid, fd)]
	return slices.Contains(ends, pipeEnd{p, true}) && slices.Contains(ends, pipeEnd{p, false}) &&
		!slices.ContainsFunc(ends, func(end pipeEnd) bool { return end.holder != p })
}

const (
	someSocket = "a socket"
	outsider   = "a process outside the command"
)

// isVague reports whether describe has found no name. In an event loop, such a descriptor is mostly plumbing.
func isVague(what string) bool { return what == someSocket || what == "a pipe from "+outsider }

// describe names what a descriptor leads to, or returns "" for a process's own plumbing.
// direction is "from" for one that is read, and "to" for one that is written.
func (f *files) describe(p *process, fd int, direction string) string {
	var what string
	switch target := link(p.pid, fd); {
	case target == "/dev/tty", strings.HasPrefix(target, "/dev/pts/"):
		return "the terminal"
	case strings.HasPrefix(target, "socket:"):
		if address := f.socket(p.pid, fd).address; address != "" {
			return "a connection to " + address
		}
		what = someSocket
	case strings.HasPrefix(target, "pipe:"):
		var peers []string
		ends := f.pipes()[target]
		for _, end := range ends {
			handedOn := slices.ContainsFunc(end.holder.children, func(child *process) bool {
				return child != p && slices.Contains(ends, pipeEnd{child, end.writes})
			})
			isOtherEnd := end.holder != p && end.writes == (direction == "from")
			if isOtherEnd && !handedOn && !slices.Contains(peers, end.holder.title) {
				peers = append(peers, end.holder.title)
			}
		}
		switch {
		case len(peers) > 0:
			what = "a pipe " + direction + " " + strings.Join(peers[:min(len(peers), maxReasons)], " and ")
		case f.isPrivatePipe(p, fd):
			return ""
		case f.host()[target] && fd == 0:
			what = "which the case has not closed"
		default:
			what = "a pipe " + direction + " " + outsider
		}
	case strings.HasPrefix(target, "/"):
		what = shortPath(p.pid, fd)
	default:
		return ""
	}
	if streams := []string{"input", "output", "error"}; fd < len(streams) {
		return "standard " + streams[fd] + ", " + what
	}
	return what
}

// shortPath returns the path of an open file, from the process's directory if it is below that.
func shortPath(pid, fd int) string {
	cwd, _ := os.Readlink(procDir(pid) + "/cwd")
	return strings.TrimPrefix(link(pid, fd), cwd+"/")
}

// lockHolder returns ", which NAME holds" for a locked file, or "" if the holder is unknown.
func lockHolder(pid, fd int) string {
	var stat unix.Stat_t
	if unix.Stat(fdPath(pid, fd), &stat) != nil {
		return ""
	}
	for line := range strings.Lines(readFile("/proc/locks")) {
		// A holder's line is "1: FLOCK ADVISORY WRITE pid major:minor:inode from to". A waiter's has an arrow too.
		fields := strings.Fields(line)
		if len(fields) != 8 || !strings.HasSuffix(fields[5], fmt.Sprint(":", stat.Ino)) {
			continue
		}
		if holder, _ := strconv.Atoi(fields[4]); holder == pid {
			return ", which it holds itself"
		} else if Alive(holder) {
			return ", which " + name(holder) + " holds"
		}
	}
	return ""
}

func (f *files) socket(pid, fd int) socket {
	inode, isSocket := strings.CutPrefix(link(pid, fd), "socket:[")
	if !isSocket {
		return socket{}
	}
	return f.sockets()[strings.TrimSuffix(inode, "]")]
}

// readSockets returns the TCP, UDP and Unix sockets, by inode.
func readSockets() map[string]socket {
	sockets := map[string]socket{}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		for line := range strings.Lines(readFile("/proc/net/" + table)) {
			const local, remote, inode = 1, 2, 9
			if fields := strings.Fields(line); len(fields) > inode {
				if peer := parseAddress(fields[remote]); peer.Port() != 0 {
					sockets[fields[inode]] = socket{address: peer.String()}
				} else {
					sockets[fields[inode]] = socket{parseAddress(fields[local]).String(), true}
				}
			}
		}
	}
	for line := range strings.Lines(readFile("/proc/net/unix")) {
		const flags, inode, path, acceptsConnections = 3, 6, 7, "00010000"
		if fields := strings.Fields(line); len(fields) > path {
			sockets[fields[inode]] = socket{strings.Join(fields[path:], " "), fields[flags] == acceptsConnections}
		}
	}
	return sockets
}

// parseAddress reads an address as /proc/net has it: 32-bit words in the machine's order, and a port, in hex.
func parseAddress(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	var bytes []byte
	for ; len(host) >= 8; host = host[8:] {
		word, _ := strconv.ParseUint(host[:8], 16, 32)
		bytes = binary.NativeEndian.AppendUint32(bytes, uint32(word))
	}
	address, _ := netip.AddrFromSlice(bytes)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
