package library

import (
	"encoding/binary"
	"errors"
	"os"
)

// board is a file that all processes of one run share with the benchmark; see c/canary.c.
type board string

// boardRows has a row for each bug, by its number.
type boardRows [16]boardRow

// boardRow has when a bug was first reached and triggered, in nanoseconds since 1970, or 0.
type boardRow struct{ Reached, Triggered, Mended int64 }

// create writes a board on which nothing has happened.
func (b board) create(allMended bool) error {
	var rows boardRows
	for i := range rows {
		if allMended {
			rows[i].Mended = 1
		}
	}
	data, err := binary.Append(nil, binary.NativeEndian, rows)
	return errors.Join(err, os.WriteFile(string(b), data, 0o644))
}

// setting is what a target needs in its environment.
func (b board) setting() string { return "BENCH_BOARD=" + string(b) }

func (b board) read() (rows boardRows, err error) {
	data, err := os.ReadFile(string(b))
	if err == nil {
		_, err = binary.Decode(data, binary.NativeEndian, &rows)
	}
	return rows, err
}

// mend writes only the bug's last field, since the targets may be writing the others.
func (b board) mend(number int) error {
	file, err := os.OpenFile(string(b), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	mended := binary.NativeEndian.AppendUint64(nil, 1)
	_, err = file.WriteAt(mended, int64((number+1)*binary.Size(boardRow{})-len(mended)))
	return errors.Join(err, file.Close())
}
