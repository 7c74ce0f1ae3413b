package corpus

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The limits of a zipped test suite.
const (
	maxArchiveSize  = 256 << 20
	maxUnpackedSize = 4 << 30
)

// archive lists the tests of a zipped suite. The archive stays in memory, so no file needs closing later.
func (l *lister) archive(name string) error {
	data, err := readFile(name, maxArchiveSize)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("cannot read the test suite %s: %w; check that it is whole", name, err)
	}
	slices.SortFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	var unpacked uint64
	for _, member := range archive.File {
		base := path.Base(strings.ReplaceAll(member.Name, `\`, "/"))
		if strings.HasPrefix(base, ".") || !isTestName(base) {
			continue
		}
		if member.UncompressedSize64 > maxUnpackedSize-unpacked {
			return fmt.Errorf("the test suite %s unpacks to more than %d GiB; split it", name, maxUnpackedSize>>30)
		}
		unpacked += member.UncompressedSize64
		if err := l.add(Entry{Name: name + "/" + member.Name, Size: int64(member.UncompressedSize64), open: member.Open}); err != nil {
			return err
		}
	}
	return nil
}
