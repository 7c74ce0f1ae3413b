package score

import (
	"fmt"
	"regexp"
	"strings"
)

// instrumentVersion is part of the cache's key: change it with the output of instrument.
const instrumentVersion = "1"

// The slots of the map that the replayer fills.
const (
	cutShortSlot = iota
	errorSlot
	firstGoalSlot
)

var (
	branchLine = regexp.MustCompile(`^\s+br i1 (%\S+), label`)
	switchLine = regexp.MustCompile(`^\s+switch (i\d+ %\S+), label (%\S+) \[`)
	caseLine   = regexp.MustCompile(`^\s+i\d+ (\S+), label (%\S+)`)
	errorLine  = regexp.MustCompile(`^\s+(\S+ = )?call .*@(reach_error|__VERIFIER_error)\b`)
)

// marker writes LLVM IR that reports goals.
type marker struct {
	ir     []byte
	goals  int
	values int
}

// instrument returns textual IR in which every decision first reports its outcome, and the
// number of outcomes. It leaves out a function unless counts accepts its first line.
func instrument(ir string, counts func(definition string) bool) ([]byte, int) {
	var m marker
	lines := strings.Split(ir, "\n")
	counted := false
	for i, line := range lines {
		if strings.HasPrefix(line, "define ") {
			counted = counts(line)
		}
		if !counted {
			m.ir = fmt.Appendln(m.ir, line)
			continue
		}
		branch := branchLine.FindStringSubmatch(line)
		head := switchLine.FindStringSubmatch(line)
		switch {
		case branch != nil:
			m.hit(m.choose(branch[1], m.newGoal(), m.newGoal()))
		case head != nil:
			m.markSwitch(head[1], head[2], lines[i+1:])
		case errorLine.MatchString(line):
			m.hit(fmt.Sprint(errorSlot))
		}
		m.ir = fmt.Appendln(m.ir, line)
	}
	return fmt.Appendln(m.ir, "declare void @__bench_hit(i32)"), m.goals
}

// markSwitch gives cases with the same destination one goal.
func (m *marker) markSwitch(operand, fallback string, following []string) {
	slot := m.newGoal()
	goalOf := map[string]string{fallback: slot}
	for _, line := range following {
		arm := caseLine.FindStringSubmatch(line)
		if arm == nil {
			break
		}
		value, destination := arm[1], arm[2]
		if goalOf[destination] == "" {
			goalOf[destination] = m.newGoal()
		}
		slot = m.choose(m.define("icmp eq %s, %s", operand, value), goalOf[destination], slot)
	}
	m.hit(slot)
}

func (m *marker) newGoal() string {
	m.goals++
	return fmt.Sprint(firstGoalSlot + m.goals - 1)
}

func (m *marker) choose(condition, then, otherwise string) string {
	return m.define("select i1 %s, i32 %s, i32 %s", condition, then, otherwise)
}

func (m *marker) define(format string, args ...any) string {
	m.values++
	name := fmt.Sprintf("%%bench.%d", m.values)
	m.ir = fmt.Appendf(m.ir, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

func (m *marker) hit(slot string) {
	m.ir = fmt.Appendf(m.ir, "  call void @__bench_hit(i32 %s)\n", slot)
}
