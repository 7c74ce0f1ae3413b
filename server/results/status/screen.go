package status

import (
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"fizz/server/results/output"
)

// screen keeps a panel at the end of a terminal's text. What is written to it appears above the panel.
//
// The cursor rests on an empty line above the panel, so redrawing just clears from there down. That
// still works after the terminal has rewrapped the panel or echoed a key. It also needs no terminal
// mode, which would be left set if fizz were killed.
type screen struct {
	file    *os.File
	resized chan os.Signal
	stop    chan struct{}

	mu     sync.Mutex
	panel  panel
	closed bool
}

func newScreen(file *os.File, p panel) *screen {
	s := &screen{file: file, panel: p, resized: make(chan os.Signal, 1), stop: make(chan struct{})}
	signal.Notify(s.resized, syscall.SIGWINCH)
	s.redraw()
	go s.refresh()
	return s
}

// refresh also keeps the clock going while no summaries come.
func (s *screen) refresh() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-s.resized:
		case <-ticker.C:
		}
		s.redraw()
	}
}

func (s *screen) redraw() { _, _ = s.Write(nil) } // a lost terminal is no reason to stop

func (s *screen) show(summary *output.Summary, rate float64) {
	own := *summary
	s.mu.Lock()
	s.panel.summary, s.panel.rate = &own, rate
	s.mu.Unlock()
	s.redraw()
}

// Write takes whole lines.
func (s *screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return s.file.Write(text)
	}
	width, height, err := term.GetSize(int(s.file.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	// Some terminals wrap as soon as the last column is filled.
	lines := s.panel.lines(width-1, time.Now())
	lines = lines[:min(len(lines), height-1)]
	frame := erase + string(text)
	if len(lines) > 0 {
		frame += "\r\n" + strings.Join(lines, "\r\n") + "\r" + ansi.CursorUp(len(lines))
	}
	_, err = s.file.WriteString(frame)
	return len(text), err
}

// erase clears from the cursor's line down. It clears below from the second column, because tmux
// would save the screen to its history on every clearing from the top left corner.
const erase = "\r" + ansi.EraseEntireLine + " " + ansi.EraseScreenBelow + "\r"

func (s *screen) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		signal.Stop(s.resized)
		close(s.stop)
		_, _ = s.file.WriteString(erase)
	}
}
