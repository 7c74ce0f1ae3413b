package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"fizz/server/build/files"
	"fizz/server/results"
	"fizz/server/results/output"
)

// These keep the file within the limits of GitHub's code scanning. It shows 5,000 results of a run, and
// takes a file that is 10 MB when compressed.
const (
	sarifResults = 5000
	sarifFrames  = 32
	sarifName    = 255
	sarifText    = 1000
)

// object is a JSON object, with the keys that SARIF 2.1.0 defines.
type object = map[string]any

func message(text string) object { return object{"text": shorten(visible(text), sarifText)} }

// sarifWriter makes paths relative to the repository.
type sarifWriter struct {
	*Report
	root string
	// sourcePaths has what sourcePath has found.
	sourcePaths map[int]string
}

// SARIF returns the findings that still reproduce. Root is the repository's top folder.
func (r *Report) SARIF(root, version string) ([]byte, error) {
	w := sarifWriter{r, root, map[int]string{}}
	rules, found := []object{}, []object{}
	var ruleIDs []string
	for _, f := range r.findings {
		if f.Stale || len(found) == sarifResults {
			continue
		}
		id := shorten(ruleOf(f), sarifName-len("…"))
		if !slices.Contains(ruleIDs, id) {
			ruleIDs, rules = append(ruleIDs, id), append(rules, sarifRule(id))
		}
		result := w.result(f)
		result["ruleId"], result["ruleIndex"] = id, slices.Index(ruleIDs, id)
		found = append(found, result)
	}
	tested := !slices.ContainsFunc(r.folders, func(f *results.Folder) bool {
		return f.Summary.Untested != "" || f.Summary.StopReason == output.Failed
	})
	return json.MarshalIndent(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "fizz", "version": version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": tested}},
			"columnKind":  "utf16CodeUnits",
			"results":     found,
		}},
		"properties": object{"comment": results.Signature},
	}, "", " ")
}

// ruleOf names the kind of a bug. Other details than a sanitizer's may differ from run to run.
func ruleOf(f *finding) string {
	if f.Kind == output.KindSanitizer {
		return visible(cmp.Or(f.Detail, f.Kind))
	}
	if f.Kind == output.KindSignal {
		return visible(cmp.Or(f.Signal, f.Kind))
	}
	return visible(f.Kind)
}

func sarifRule(id string) object {
	return object{
		"id": id, "name": id,
		"shortDescription": message(id + " found by fuzzing"),
		"fullDescription":  message("An input that fizz generated makes the program end in this way: " + id + "."),
		"help": message("Get the output folder of the job that found it, and run the command in the message. " +
			"To keep it from failing jobs until it is mended, give its id to --known."),
	}
}

func (w sarifWriter) result(f *finding) object {
	id, level := cmp.Or(f.ID, f.Name), "warning"
	if f.Fails() {
		level = "error"
	}
	text := f.Label()
	if f.place.function != "" {
		text += " in " + f.place.function
	}
	text = fmt.Sprintf("%s (%s, id %s)", shorten(text, sarifName), f.standing(), id)
	for _, condition := range f.Conditions() {
		text += "; " + shorten(visible(condition), sarifName)
	}
	text += ". To replay: " + f.replay()
	result := object{
		"level": level,
		// Brackets would make a link.
		"message":      message(strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text)),
		"locations":    []object{{"physicalLocation": w.primaryPlace(f)}},
		"fingerprints": object{"fizzSignature/v1": id},
		// GitHub reads no other fingerprint.
		"partialFingerprints": object{"primaryLocationLineHash": id},
	}
	var frames, flow []object
	for _, at := range f.frames[:min(len(f.frames), sarifFrames)] {
		location := object{"message": message(shorten(at.function, sarifName))}
		if place := w.place(at); place != nil {
			location["physicalLocation"] = place
			flow = append(flow, object{"location": location})
		}
		frames = append(frames, object{"location": location})
	}
	if len(frames) > 0 {
		result["stacks"] = []object{{"frames": frames}}
	}
	// GitHub shows a stack only as a flow, which begins with the outermost call.
	if len(flow) > 0 {
		slices.Reverse(flow)
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": flow}}}}
	}
	return result
}

// primaryPlace is the innermost place in the repository. GitHub refuses a result that has none, so the
// last resorts are where runs start, and the bare name of a file.
func (w sarifWriter) primaryPlace(f *finding) object {
	places := append([]frame{f.place}, f.frames...)
	for _, function := range w.ledger.Functions {
		if function.Starts == output.StartsEachRun && function.Source > 0 {
			places = append(places, frame{source: function.Source, line: function.First})
		}
	}
	for _, at := range places {
		if place := w.place(at); place != nil {
			return place
		}
	}
	return physicalLocation(filepath.Base(cmp.Or(f.place.file, targetName(f.folder))), object{"startLine": max(f.place.line, 1)})
}

// place returns nil for a frame that is not in the repository.
func (w sarifWriter) place(at frame) object {
	path, text := w.inRepository(at.file), ""
	if at.source > 0 {
		path, text = w.sourcePath(at.source-1), w.origins[at.source-1].Line(at.line)
	}
	if path == "" || at.line < 1 {
		return nil
	}
	region := object{"startLine": at.line, "endLine": at.line}
	if at.column >= 1 && at.column <= len(text) {
		region["startColumn"], region["endColumn"] = 1+utf16Length(text[:at.column-1]), 1+utf16Length(text)
	}
	return physicalLocation(path, region)
}

func utf16Length(text string) int {
	return len(utf16.Encode([]rune(strings.TrimPrefix(text, "\ufeff"))))
}

func physicalLocation(path string, region object) object {
	uri := (&url.URL{Path: path}).String()
	return object{"artifactLocation": object{"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region}
}

// inRepository returns the path of a file from the root, or nothing if the repository lacks it.
func (w sarifWriter) inRepository(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.root, path)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !isWithin(w.root, path) {
		return ""
	}
	relative, _ := filepath.Rel(w.root, path)
	return relative
}

// sourcePath is inRepository for a source of the ledger, which may have been compiled in another checkout.
// Its path then ends in one that the repository has.
func (w sarifWriter) sourcePath(number int) string {
	path, known := w.sourcePaths[number]
	if known {
		return path
	}
	for _, compiled := range w.ledger.paths[number] {
		path = cmp.Or(w.inRepository(compiled), path, w.findEnding(compiled, w.ledger.Sources[number].Text))
	}
	w.sourcePaths[number] = path
	return path
}

// findEnding takes a bare file name only if the text is the same, as another library may have that name too.
func (w sarifWriter) findEnding(path string, text []byte) string {
	if installedHeader.MatchString(path) || toolchainHeader.MatchString(path) {
		return ""
	}
	rest := strings.TrimPrefix(path, "/")
	for strings.Contains(rest, "/") {
		if found := w.inRepository(rest); found != "" {
			return found
		}
		_, rest, _ = strings.Cut(rest, "/")
	}
	own, err := files.Read(filepath.Join(w.root, rest), int64(len(text)))
	if err != nil || !bytes.Equal(own, text) {
		return ""
	}
	return w.inRepository(rest)
}
