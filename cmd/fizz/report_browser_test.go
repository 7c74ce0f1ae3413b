package main

import (
	"bufio"
	"encoding/json"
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
	b.send("Page.navigate", "url", (&url.URL{Scheme: "file", Path: path, Fragment: fragment}).String())
	b.await(func(m *browserMessage) bool { return m.Method == "Page.loadEventFired" })
}

func (b *browser) eval(expression string) any {
	reply := b.call("Runtime.evaluate", "expression", expression, "returnByValue", true, "awaitPromise", true)
	require.Nil(b.t, reply["exceptionDetails"], expression)
	return reply["result"].(map[string]any)["value"]
}

func (b *browser) text(selector string) any {
	return b.eval(`document.querySelector("` + selector + `").textContent`)
}

func (b *browser) click(selector string) {
	b.eval(`new Promise(done => { addEventListener("hashchange", () => done(), {once: true}); ` +
		`document.querySelector("` + selector + `").click() })`)
}

func (b *browser) press(key string) { b.call("Input.dispatchKeyEvent", "type", "keyDown", "key", key) }
