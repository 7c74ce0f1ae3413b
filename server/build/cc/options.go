package cc

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Options are the flags of libFuzzer's instrumentation, which fizz's takes the place of.
type Options struct {
	// Fuzzer says that the program is a harness: -fsanitize=fuzzer.
	Fuzzer bool
	// Ignorelists and Allowlists are files that say which code to instrument.
	Ignorelists, Allowlists []string
}

// Take notes what a flag asks of fizz, and returns what is left of it for clang, which may be nothing.
func (o *Options) Take(flag string) []string {
	name, value, _ := strings.Cut(flag, "=")
	switch name {
	case "-fsanitize-coverage-ignorelist", "-fsanitize-coverage-blocklist", "-fsanitize-coverage-blacklist":
		o.Ignorelists = append(o.Ignorelists, value)
		return nil
	case "-fsanitize-coverage-allowlist", "-fsanitize-coverage-whitelist":
		o.Allowlists = append(o.Allowlists, value)
		return nil
	case "-fsanitize", "-fno-sanitize":
		list := strings.Split(value, ",")
		if slices.Contains(list, "fuzzer") || value == "all" {
			o.Fuzzer = name == "-fsanitize"
		}
		list = slices.DeleteFunc(list, func(s string) bool { return s == "fuzzer" || s == "fuzzer-no-link" })
		if len(list) == 0 {
			return nil
		}
		return []string{name + "=" + strings.Join(list, ",")}
	}
	return []string{flag}
}

// Environment returns the variables through which the pass learns of the lists.
func (o *Options) Environment() ([]string, error) {
	var variables []string
	for name, files := range map[string][]string{"FIZZ_IGNORELIST": o.Ignorelists, "FIZZ_ALLOWLIST": o.Allowlists} {
		for _, file := range files {
			if _, err := os.Stat(file); err != nil {
				return nil, fmt.Errorf("cannot read a list of files and functions: %w; check its path", err)
			}
		}
		if len(files) > 0 {
			variables = append(variables, name+"="+strings.Join(files, "\n"))
		}
	}
	return variables, nil
}
