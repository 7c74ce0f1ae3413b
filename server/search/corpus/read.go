package corpus

import (
	"errors"
	"fmt"
	"io"
	"os"

	"fizz/server/build/files"
	"fizz/server/results/suite"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// MaxInputSize bounds a raw input.
const MaxInputSize = abi.MaxBytes

// BadInput is the error of a file that cannot be used. The other files can still be used.
type BadInput struct{ error }

func (b BadInput) Unwrap() error { return b.error }

type opener func() (io.ReadCloser, error)

func fileOpener(path string) opener {
	return func() (io.ReadCloser, error) { return os.Open(path) }
}

// Reader reads entries as input for one target. It is for one goroutine.
type Reader struct {
	source    trace.Source
	converter suite.Converter
}

// NewReader returns a reader that converts XML tests by running the target within the limits.
func NewReader(source trace.Source, runner trace.Runner, limits trace.Limits) *Reader {
	return &Reader{source, suite.Converter{Runner: runner, Limits: limits}}
}

// Read returns the bytes to give to the target. Its error is a BadInput, or else the runner's.
func (r *Reader) Read(e Entry) ([]byte, error) {
	namedAsTest, limit := !r.source.Untyped() && hasExtension(e.Name, ".xml"), int64(MaxInputSize)
	if namedAsTest {
		limit = suite.MaxTestSize
	}
	if e.Size > limit {
		return nil, tooLarge(e.Name, limit)
	}
	data, err := readAll(e.Name, e.open, limit)
	if err != nil || r.source.Untyped() || !namedAsTest && !suite.IsTest(data) {
		return data, err
	}
	literals, err := suite.Parse(data)
	if err != nil {
		return nil, BadInput{fmt.Errorf("%s is not a Test-Comp test: %w; correct it or leave it out", e.Name, err)}
	}
	input, err := r.converter.Input(literals)
	switch {
	case errors.Is(err, suite.ErrUnpredictable):
		return nil, BadInput{fmt.Errorf("cannot use the test %s: %w", e.Name, err)}
	case len(input) > MaxInputSize:
		return nil, tooLarge(e.Name, MaxInputSize)
	default:
		return input, err
	}
}

func readFile(path string, limit int64) ([]byte, error) {
	return readAll(path, fileOpener(path), limit)
}

func readAll(name string, open opener, limit int64) ([]byte, error) {
	file, err := open()
	if err != nil {
		return nil, BadInput{fmt.Errorf("cannot read %s: %w; check its path and permissions", name, cause(err))}
	}
	defer file.Close()
	data, err := files.ReadAll(name, file, limit)
	if errors.As(err, new(files.TooLarge)) {
		return nil, tooLarge(name, limit)
	} else if err != nil {
		return nil, BadInput{fmt.Errorf("cannot read %s: %w; check that it is a whole file", name, cause(err))}
	}
	return data, nil
}

// cause drops the path that the message has already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func tooLarge(name string, limit int64) error {
	return BadInput{fmt.Errorf("%w; shorten it or leave it out", files.TooLarge{Name: name, Limit: limit})}
}
