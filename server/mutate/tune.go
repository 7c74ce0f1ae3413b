package mutate

import (
	"os"
	"strconv"
	"strings"
)

var tuned = func() (m [][2]string) {
	for _, kv := range strings.Fields(os.Getenv("TUNE")) {
		k, v, _ := strings.Cut(kv, "=")
		m = append(m, [2]string{k, v})
	}
	return m
}()

// T is for tuning.
func T(name string, d int) int {
	for _, kv := range tuned {
		if kv[0] == name {
			d, _ = strconv.Atoi(kv[1])
		}
	}
	return d
}
