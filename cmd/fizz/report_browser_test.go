package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// browser is a headless Chromium, driven through its debugging pipe.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	calls   int
	// problems are the exceptions and log entries of the page, such as violations of its policy.
	problems []string
}

func startBrowser(t *testing.T) *browser {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--no-startup-window", "--disable-extensions", "--renderer-process-limit=1",
		"--remote-debugging-pipe", "--window-size=1400,900", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	commands, to, err := os.Pipe()
	require.NoError(t, err)
	from, replies, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command("chromium", args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	require.NoError(t, cmd.Start(), "make setup installs chromium")
	commands.Close()
	replies.Close()
	require.NoError(t, from.SetDeadline(time.Now().Add(5*time.Minute)))
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	t.Cleanup(func() {
		to.Close() // it ends with its pipe
		_, _ = b.from.WriteTo(io.Discard)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	target := b.call("Target.createTarget", "url", "about:blank")["targetId"]
	b.session = b.call("Target.attachToTarget", "targetId", target, "flatten", true)["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		b.call(domain + ".enable")
	}
	return b
}

type browserMessage struct {
	ID            int
	Method        string
	Params, Error json.RawMessage
	Result        map[string]any
}

func (b *browser) await(wanted func(*browserMessage) bool) *browserMessage {
	for {
		data, err := b.from.ReadBytes(0)
		require.NoError(b.t, err)
		m := new(browserMessage)
		require.NoError(b.t, json.Unmarshal(data[:len(data)-1], m))
		if m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" {
			b.problems = append(b.problems, string(m.Params))
		}
		if wanted(m) {
			return m
		}
	}
}

func (b *browser) send(method string, pairs ...any) {
	params := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		params[pairs[i].(string)] = pairs[i+1]
	}
	b.calls++
	message := map[string]any{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	data, err := json.Marshal(message)
	require.NoError(b.t, err)
	_, err = b.to.Write(append(data, 0))
	require.NoError(b.t, err)
}

func (b *browser) call(method string, pairs ...any) map[string]any {
	b.send(method, pairs...)
	m := b.await(func(m *browserMessage) bool { return m.ID == b.calls })
	require.Empty(b.t, string(m.Error), method)
	return m.Result
}

func (b *browser) open(path, fragment string) {
	path, err := filepath.Abs(path)
	require.NoError(b.t, err)
	// A new query makes the browser load a page again even if it is the one on show.
	address := url.URL{Scheme: "file", Path: path, RawQuery: fmt.Sprint(b.calls), Fragment: fragment}
	b.load("Page.navigate", "url", address.String())
}

// load sends a command that loads a page.
func (b *browser) load(method string, pairs ...any) {
	b.send(method, pairs...)
	b.await(func(m *browserMessage) bool { return m.Method == "Page.loadEventFired" })
}

// eval first lets the page finish what it has begun to show.
func (b *browser) eval(expression string) any {
	const settle = `await new Promise(done => setTimeout(done)); await moves; `
	reply := b.call("Runtime.evaluate", "expression", "(async () => { "+settle+"return "+expression+" })()",
		"returnByValue", true, "awaitPromise", true)
	require.Nil(b.t, reply["exceptionDetails"], expression)
	return reply["result"].(map[string]any)["value"]
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (b *browser) text(selector string) any { return b.eval(element(selector) + ".textContent") }

// column returns the text of each element that a selector finds.
func (b *browser) column(selector string) any {
	return b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

// navigate waits for the change of address that an action brings about.
func (b *browser) navigate(action func()) {
	b.eval(`void (window.arrival = new Promise(done => addEventListener("hashchange", done, {once: true})))`)
	action()
	b.eval("void await window.arrival")
}

func (b *browser) follow(selector string) {
	b.navigate(func() { b.eval(element(selector) + ".click()") })
}

func (b *browser) back() { b.navigate(func() { b.eval("history.back()") }) }

// press takes keys by their names in the DOM.
func (b *browser) press(keys ...string) {
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowDown": 40}
	for _, key := range keys {
		text := key
		if len(key) > 1 {
			text = map[string]string{"Enter": "\r"}[key]
		}
		b.call("Input.dispatchKeyEvent", "type", "keyDown", "key", key, "text", text, "windowsVirtualKeyCode", codes[key])
		b.call("Input.dispatchKeyEvent", "type", "keyUp", "key", key, "windowsVirtualKeyCode", codes[key])
	}
}

// showsChosenLine reports whether the chosen line is what a reader sees at its top and its bottom.
func (b *browser) showsChosenLine() any {
	return b.eval(`(row => { const {left, top, bottom} = row.getBoundingClientRect();
		return [top + 2, bottom - 2].every(y => row.contains(document.elementFromPoint(left + 80, y))) })(` + element(".chosen") + ")")
}
