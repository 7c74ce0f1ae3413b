package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Memory is peak resident memory in bytes.
type Memory struct {
	// Own is the command's first process alone; Total adds its descendants.
	Own   uint64 `json:"own"`
	Total uint64 `json:"total"`
}

// watchMemory samples a process until the returned function is called. The kernel's figure from
// wait4 will not do: it starts at the size of the parent.
func watchMemory(pid int) func() Memory {
	result := make(chan Memory)
	go func() {
		var peak Memory
		for pause := 5 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
			select {
			case result <- peak:
				return
			case <-time.After(pause):
				process := fmt.Sprint(pid)
				peak.Own = max(peak.Own, statusBytes(process, "VmHWM:"))
				peak.Total = max(peak.Total, peak.Own, residentTree(process))
			}
		}
	}()
	return func() Memory { return <-result }
}

// residentTree counts a process that has just ended as empty.
func residentTree(pid string) uint64 {
	total := statusBytes(pid, "VmRSS:")
	for _, child := range Children(pid) {
		total += residentTree(child)
	}
	return total
}

// Children returns the ids of a process's children, as /proc names them.
func Children(pid string) (children []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		ids, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(ids))...)
	}
	return children
}

func statusBytes(pid, field string) uint64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, value, _ := strings.Cut(string(status), field)
	var kibibytes uint64
	_, _ = fmt.Sscan(value, &kibibytes)
	return kibibytes << 10
}
