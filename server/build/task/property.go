package task

import (
	"fmt"
	"strings"

	"fizz/server/build/files"
	"fizz/server/results/suite"
)

// LoadProperty reads a property file and returns suite.CoverBranches or suite.CoverError.
func LoadProperty(path string) (string, error) {
	data, err := files.ReadText(path, maxFileSize)
	if err != nil {
		return "", fmt.Errorf("cannot read the property: %w; check the path", err)
	}
	// Older tasks call the error function __VERIFIER_error.
	switch strings.Replace(squeeze(string(data)), "(__VERIFIER_error)", "(reach_error)", 1) {
	case squeeze(suite.CoverBranches):
		return suite.CoverBranches, nil
	case squeeze(suite.CoverError):
		return suite.CoverError, nil
	default:
		return "", fmt.Errorf("%s holds the unsupported property %.200q; use Test-Comp's "+
			"coverage-branches.prp or coverage-error-call.prp, or --goal instead of --property",
			path, strings.TrimSpace(string(data)))
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
