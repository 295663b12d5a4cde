package report

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A browser is one tab of a headless Chromium, driven through the DevTools protocol on a pair of pipes.
type browser struct {
	t        *testing.T
	in       *os.File
	out      *bufio.Reader
	calls    int
	session  string
	loaded   bool
	requests []string // every address that the tab has asked for
	troubles []string // exceptions, and what the browser has logged, such as a breach of the page's policy
}

type params = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	home := t.TempDir()
	// Its sandbox cannot start as root, nor in most containers.
	cmd := exec.Command(program, "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run",
		"--no-pings", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+home, "about:blank")
	commands, in, inErr := os.Pipe()
	out, answers, outErr := os.Pipe()
	if inErr != nil || outErr != nil {
		t.Fatal(inErr, outErr)
	}
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "HOME="+home), []*os.File{commands, answers}
	// With a pipe for its output, Wait lasts until its children have stopped writing to home.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 30*time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	commands.Close()
	answers.Close()
	t.Cleanup(func() {
		in.Close() // which ends it
		defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		out.Close()
	})
	_ = out.SetReadDeadline(time.Now().Add(3 * time.Minute))
	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	tab := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": tab, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.call(domain+".enable", params{})
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	return b
}

// An answer has the members of the protocol's results that the tests read.
type answer struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method string, with params) answer {
	b.t.Helper()
	b.calls++
	message := params{"id": b.calls, "method": method, "params": with}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	must(b.in.Write(append(must(json.Marshal(message)), 0)))
	for {
		if id, result := b.receive(); id == b.calls {
			return result
		}
	}
}

func (b *browser) receive() (id int, result answer) {
	b.t.Helper()
	var message struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result answer
		Error  json.RawMessage
	}
	data, err := b.out.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &message)
	}
	if err != nil || message.Error != nil || message.Result.ExceptionDetails != nil {
		b.t.Fatalf("chromium said %s: %v", data, err)
	}
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, message.Params.Request.URL)
	case "Runtime.exceptionThrown", "Log.entryAdded":
		b.troubles = append(b.troubles, string(data))
	}
	return message.ID, message.Result
}

// load shows a page from a file.
func (b *browser) load(page string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.loaded, b.requests, b.troubles = false, nil, nil
	b.call("Page.navigate", params{"url": (&url.URL{Scheme: "file", Path: path}).String()})
	for !b.loaded {
		b.receive()
	}
}

// eval returns the value of a JavaScript expression as a string.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}).Result.Value
}

func (b *browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// press presses keys, each a character or the name of a key.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		down := params{"type": "keyDown", "key": key, "text": key}
		if code, named := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]; named {
			down["windowsVirtualKeyCode"], down["text"] = code, string(rune(code))
		}
		b.call("Input.dispatchKeyEvent", down)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
	}
}
