package cc

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Options are what a command line asks of libFuzzer's instrumentation. fizz does that work instead.
type Options struct {
	// Fuzzer says that the program is a harness: -fsanitize=fuzzer.
	Fuzzer bool
	// FuzzerNoLink says that it may become one: -fsanitize=fuzzer-no-link.
	FuzzerNoLink bool
	// Ignorelists and Allowlists are files that say which code to instrument.
	Ignorelists, Allowlists []string
}

// Take records the part of a flag that is meant for fizz. It returns the part for clang, if there is one.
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
		if slices.Contains(list, "fuzzer-no-link") {
			o.FuzzerNoLink = name == "-fsanitize"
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
