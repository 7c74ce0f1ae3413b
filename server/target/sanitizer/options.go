package sanitizer

import (
	"os"
	"slices"
	"strings"
)

// Settings are what the program's own functions, such as __asan_default_options, return.
type Settings map[string]string

// Variable is the one that configures it, such as ASAN_OPTIONS.
func (s Sanitizer) Variable() string { return strings.ToUpper(s.Short) + "_OPTIONS" }

func (s Sanitizer) function() string { return "__" + s.Short + "_default_options" }

// Environment returns the variables that configure the sanitizers. The user's options win over
// fizz's: those in the environment come later, and fizz gives none that a function of the program does.
// Common options, such as symbolize=0, are shared by all the sanitizers.
func (s Set) Environment(settings Settings, common ...string) (variables []string) {
	for _, each := range s {
		common = without(common, settings[each.function()])
	}
	for _, each := range s {
		options := slices.Concat(common, without(each.Options, settings[each.function()]), []string{os.Getenv(each.Variable())})
		variables = append(variables, each.Variable()+"="+strings.Join(options, ":"))
		common = nil // the first variable is read first, so every other can override these
	}
	return variables
}

// ForSearch returns the sanitizers with their SearchOptions among their Options.
func (s Set) ForSearch() Set {
	searching := slices.Clone(s)
	for i, each := range s {
		searching[i].Options = slices.Concat(each.Options, each.SearchOptions)
	}
	return searching
}

// Suppresses reports whether the user may have suppressions, which match only symbolised stacks.
func (s Set) Suppresses(settings Settings) bool {
	return s.Has(func(each Sanitizer) bool {
		names := namesIn(settings[each.function()] + ":" + os.Getenv(each.Variable()))
		return settings["__"+each.Short+"_default_suppressions"] != "" ||
			slices.ContainsFunc(names, func(name string) bool { return name == "suppressions" || strings.HasPrefix(name, "include") })
	})
}

// without leaves out the options that a string of others sets.
func without(options []string, others string) []string {
	set := namesIn(others)
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool { return slices.Contains(set, namesIn(option)[0]) })
}

func namesIn(options string) (names []string) {
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return strings.ContainsRune(" ,:\t\r\n", r) }) {
		name, _, _ := strings.Cut(option, "=")
		names = append(names, name)
	}
	return names
}
