package export

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path"
	"time"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/results/suite"
)

// Zip returns the Test-Comp suite, with its files at the top of the archive.
func Zip(f *results.Folder) ([]byte, error) {
	if !f.Has(results.Metadata) {
		return nil, fmt.Errorf("%s has no Test-Comp suite, as its target does not read __VERIFIER_nondet_*; "+
			"use --format c, or take the inputs in corpus/", f.Path)
	}
	names, err := f.List(output.SuiteFolder)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range append([]string{results.Metadata}, names...) {
		data, size, err := f.Read(name, suite.MaxTestSize)
		if err != nil {
			return nil, changed(err)
		}
		if size > suite.MaxTestSize {
			return nil, fmt.Errorf("%q is larger than %d MiB, so fizz did not write it; remove it", name, suite.MaxTestSize>>20)
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: path.Base(name), Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(data); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.SetComment(results.Signature), archive.Close())
	return b.Bytes(), err
}
