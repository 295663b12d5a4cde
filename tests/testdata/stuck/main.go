// Stuck hangs in the way that its argument names.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

func main() {
	go time.Sleep(time.Hour) // or the runtime would see the deadlock itself
	fmt.Fprintln(os.Stderr, "working")
	switch os.Args[1] {
	case "deadlock":
		deadlock()
	case "spin":
		spin()
	case "catch":
		signal.Notify(make(chan os.Signal, 1), syscall.SIGQUIT)
		deadlock()
	}
}

func deadlock() {
	var mu sync.Mutex
	done := make(chan bool)
	mu.Lock()
	for range 3 {
		go work(&mu, done)
	}
	<-done
}

func work(mu *sync.Mutex, done chan bool) {
	mu.Lock()
	done <- true
}

var turns int

//go:noinline
func spin() {
	for {
		turns++
	}
}
