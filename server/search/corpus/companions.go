package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/ini.v1"

	"fizz/server/build/files"
	"fizz/server/target/sanitizer"
)

// maxOptionsSize bounds an options file. Real ones have a few lines.
const maxOptionsSize = 1 << 20

// Companions are the files that OSS-Fuzz keeps beside a target NAME. A path is empty if there is no such file.
type Companions struct {
	// Seeds is NAME_seed_corpus.zip, and OptionsFile is NAME.options.
	Seeds, OptionsFile string
	// Dictionary is the one that the options name, or else NAME.dict.
	Dictionary string
	// Options are those of the section [libfuzzer], but for the dictionary.
	Options []Option

	// sanitizers has the options of sections such as [asan], by the sanitizer's variable.
	sanitizers map[string][]string
}

// Option is a line of an options file.
type Option struct{ Name, Value string }

// FindCompanions looks beside a target. NAME leaves out the .fizz that fizz build adds.
func FindCompanions(target string) (c Companions, err error) {
	existing := func(suffix string) string {
		path := strings.TrimSuffix(target, ".fizz") + suffix
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return ""
		}
		return path
	}
	c = Companions{Seeds: existing("_seed_corpus.zip"), Dictionary: existing(".dict"), OptionsFile: existing(".options")}
	if c.OptionsFile == "" {
		return c, nil
	}
	if err := c.readOptions(); err != nil {
		return c, fmt.Errorf("cannot use the target's options in %s: %w; "+
			"write sections such as [libfuzzer] with lines such as max_len = 100, or move the file away", c.OptionsFile, err)
	}
	return c, nil
}

func (c *Companions) readOptions() error {
	text, err := files.ReadText(c.OptionsFile, maxOptionsSize)
	if err != nil {
		return err
	}
	file, err := ini.LoadSources(ini.LoadOptions{Insensitive: true, SpaceBeforeInlineComment: true, IgnoreContinuation: true}, text)
	if err != nil {
		return errors.New(strings.TrimSpace(err.Error())) // it quotes a line with its end
	}
	if stray := file.Section("").KeyStrings(); len(stray) > 0 {
		return fmt.Errorf("%s is in no section", stray[0])
	}
	for _, key := range file.Section("libfuzzer").Keys() {
		switch {
		case key.Name() != "dict":
			c.Options = append(c.Options, Option{key.Name(), key.Value()})
		case filepath.IsAbs(key.Value()):
			c.Dictionary = key.Value()
		default:
			c.Dictionary = filepath.Join(filepath.Dir(c.OptionsFile), key.Value())
		}
	}
	c.sanitizers = map[string][]string{}
	for _, s := range sanitizer.All {
		for _, key := range file.Section(s.Short).Keys() {
			c.sanitizers[s.Variable()] = append(c.sanitizers[s.Variable()], key.Name()+"="+key.Value())
		}
	}
	return nil
}

// ConfigureSanitizers adds the sanitizers' options to this process's environment, which its targets
// inherit. As in OSS-Fuzz, they win over those that are there.
func (c *Companions) ConfigureSanitizers(detectsLeaks bool) error {
	for _, s := range sanitizer.All {
		options := append([]string{os.Getenv(s.Variable())}, c.sanitizers[s.Variable()]...)
		if !detectsLeaks && s.Name == sanitizer.Leak { // ASan reads this variable too, after its own
			options = append(options, "detect_leaks=0")
		}
		if len(options) == 1 {
			continue
		}
		if err := os.Setenv(s.Variable(), strings.Join(options, ":")); err != nil {
			return err
		}
	}
	return nil
}
