package stall

import (
	"net"
	"os"
	"testing"
)

func TestSocketsAreNamedByTheirAddresses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	found, files := map[socket]bool{}, newFiles(&tree{})
	for _, fd := range numbered("/proc/self/fd") {
		found[files.socket(os.Getpid(), fd)] = true
	}
	if address := listener.Addr().String(); !found[socket{address, true}] || !found[socket{address, false}] {
		t.Errorf("want a listener on %s and a connection to it, got %v", address, found)
	}
}
