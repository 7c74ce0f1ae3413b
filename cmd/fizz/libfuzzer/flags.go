package libfuzzer

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// flag is one that fizz acts on. It takes a number unless its default is empty.
type flag struct{ name, initial, meaning string }

var honoured = []flag{
	{"runs", "-1", "stop after this many runs; -1 is no limit, and 0 only runs the corpus"},
	{"max_total_time", "0", "stop after this many seconds; 0 is no limit"},
	{"stop_file", "", "stop when this file is not empty"},
	{"seed", "0", "seed the random choices; 0 picks a seed"},
	{"max_len", "0", "the longest input; 0 is 4096 or the longest seed, up to 1 MiB"},
	{"only_ascii", "0", "make only inputs that are text"},
	{"dict", "", "use the words in this dictionary"},
	{"seed_inputs", "", "more seeds, with commas between them, or @FILE with such a list"},
	{"reload", "1", "look for other processes' inputs in the first folder this often, in seconds"},
	{"timeout", "1200", "a run of this many seconds is a timeout"},
	{"rss_limit_mb", "2048", "a run that needs more memory is out of memory; 0 is no limit"},
	{"malloc_limit_mb", "0", "so is one that allocates this much at once; 0 is rss_limit_mb"},
	{"detect_leaks", "1", "report leaks, if the target has LeakSanitizer"},
	{"artifact_prefix", "", "put this before the names crash-, leak-, timeout- and oom-"},
	{"exact_artifact_path", "", "write the failing input to this file"},
	{"create_missing_dirs", "0", "make the folders that the other arguments name"},
	{"error_exitcode", "77", "the exit status after an abort, an exit or a leak"},
	{"timeout_exitcode", "70", "the exit status after a timeout"},
	{"jobs", "0", "run this many jobs, each with its log in fuzz-JOB.log"},
	{"workers", "0", "run this many of those at a time; 0 is half of the cores"},
	{"fork", "0", "search on this many cores, and go on after the failures that are ignored"},
	{"ignore_timeouts", "1", "with fork, go on after a timeout"},
	{"ignore_ooms", "1", "with fork, go on after running out of memory"},
	{"ignore_crashes", "0", "with fork, go on after a crash"},
	{"merge", "0", "add to the first folder what the others cover beyond it"},
	{"set_cover_merge", "0", "the same as merge"},
	{"minimize_crash", "0", "make the one given input small, while it shows the same bug"},
	{"cleanse_crash", "0", "replace those of its bytes that the bug does not need"},
	{"close_fd_mask", "0", "hide the harness's output: 1 is standard output, 2 standard error, 3 both"},
	{"print_final_stats", "0", "print the stat:: lines at the end"},
	{"verbosity", "1", "0 prints no progress"},
	{"ignore_remaining_args", "0", "leave the arguments after this one to the harness"},
	{"help", "0", "print this list"},
}

// otherFlags are those that fizz knows and does not act on.
var otherFlags = []struct {
	names   string
	level   string // an ERROR ends the job
	message string
}{
	{
		"len_control keep_seed cross_over cross_over_uniform_dist mutate_depth reduce_depth shuffle prefer_small " +
			"use_counters use_memmem use_value_profile use_cmp shrink reduce_inputs focus_function data_flow_trace " +
			"entropic entropic_feature_frequency_threshold entropic_number_of_rarest_features entropic_scale_per_exec_time " +
			"fork_corpus_groups purge_allocator_interval use_clang_coverage",
		"INFO", "tunes libFuzzer's own search, so it has no effect on fizz's",
	},
	{
		"print_pcs print_funcs print_corpus_stats print_coverage print_full_coverage dump_coverage trace_malloc " +
			"features_dir mutation_graph_file report_slow_units",
		"WARNING", "is ignored: fizz does not write that output; for coverage, see fizz fuzz and fizz report",
	},
	{"merge_control_file", "WARNING", "is ignored: a merge that is interrupted adds nothing, and must be started again"},
	{
		"handle_segv handle_bus handle_abrt handle_ill handle_trap handle_fpe handle_int handle_term handle_xfsz " +
			"handle_usr1 handle_usr2 handle_winexcept",
		"WARNING", "is ignored: fizz always sees a fatal signal, and lets a handler of the program's try first",
	},
	{
		"exit_on_src_pos exit_on_item analyze_dict collect_data_flow merge_inner minimize_crash_internal_step",
		"ERROR", "asks for a job that fizz cannot do, so nothing was run; leave it out, or use a build with libFuzzer",
	},
}

// commandLine is what libFuzzer's arguments ask for.
type commandLine struct {
	values map[string]string
	// paths are the arguments that are no flags.
	paths []string
	// messages are about the flags that have no effect. With refused, one of them ends the job.
	messages []string
	refused  bool
}

func parse(args []string) *commandLine {
	c := &commandLine{values: map[string]string{}}
	for _, f := range honoured {
		c.values[f.name] = f.initial
	}
	for _, arg := range args {
		if c.isOn("ignore_remaining_args") {
			break
		}
		if strings.HasPrefix(arg, "-") {
			c.takeFlag(arg)
		} else {
			c.paths = append(c.paths, arg)
		}
	}
	return c
}

func (c *commandLine) takeFlag(arg string) {
	name, value, hasValue := strings.Cut(arg[1:], "=")
	if strings.HasPrefix(name, "-") { // the harness's own
		if _, known := c.values[name[1:]]; known {
			c.say("WARNING: did you mean '%s' (single dash)? A flag with two dashes is left to the harness", arg[1:])
		}
		return
	}
	i := slices.IndexFunc(honoured, func(f flag) bool { return f.name == name })
	if i >= 0 && hasValue {
		if honoured[i].initial != "" {
			value = c.leadingNumber(arg, value)
		}
		c.values[name] = value
		return
	}
	for _, other := range otherFlags {
		if hasValue && slices.Contains(strings.Fields(other.names), name) {
			c.say("%s: %s %s", other.level, arg, other.message)
			c.refused = c.refused || other.level == "ERROR"
			return
		}
	}
	c.say("WARNING: unrecognized flag '%s'; use -help=1 to list all flags", arg)
}

// leadingNumber reads as far as a value is a number, as libFuzzer does.
func (c *commandLine) leadingNumber(arg, value string) string {
	end := len(value) - len(strings.TrimLeft(strings.TrimPrefix(value, "-"), "0123456789"))
	const bits = 33                                   // a seed is an unsigned int, and the others are ints
	n, err := strconv.ParseInt(value[:end], 10, bits) // without digits it is 0, and beyond the range its bound
	if err != nil || end < len(value) {
		c.say("WARNING: %s is read as %d; give it a whole number without a unit", arg, n)
	}
	return strconv.FormatInt(n, 10)
}

func (c *commandLine) say(format string, args ...any) {
	c.messages = append(c.messages, fmt.Sprintf(format, args...))
}

func (c *commandLine) text(name string) string {
	value, known := c.values[name]
	if !known {
		panic("there is no flag " + name)
	}
	return value
}

func (c *commandLine) number(name string) int {
	n, _ := strconv.Atoi(c.text(name)) // takeFlag has checked it
	return n
}

func (c *commandLine) isOn(name string) bool { return c.number(name) != 0 }

func printHelp(w io.Writer, program string) {
	fmt.Fprintf(w, `Usage:

To fuzz, give any flag and 0 or more folders. New inputs go into the first.
%[1]s -flag=value... [dir1 [dir2 ...]]

To run inputs without fuzzing, give 1 or more files.
%[1]s [-flag=value...] file1 [file2 ...]

This target takes libFuzzer's command line, and searches with fizz. Flags, with their defaults:
`, program)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range honoured {
		fmt.Fprintf(table, " %s\t%s\t%s\n", f.name, f.initial, f.meaning)
	}
	table.Flush() //nolint:errcheck // there is nowhere to report it
	for _, other := range otherFlags {
		fmt.Fprintf(w, "\nAny of the following %s:\n %s\n", other.message, other.names)
	}
	fmt.Fprintln(w, "\nFlags that start with '--' are left to the harness.")
}
