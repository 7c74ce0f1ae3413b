package corpus

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The limits of a zip file of tests or seeds.
const (
	maxArchiveSize  = 256 << 20
	maxUnpackedSize = 4 << 30
)

// encrypted is the flag of a member that needs a password.
const encrypted = 1

// isOfMacOS reports whether a file is one that macOS adds to what it packs.
func isOfMacOS(name string) bool { return name == ".DS_Store" || strings.HasPrefix(name, "._") }

// archive lists the tests of a zipped suite, or for a target that takes plain bytes all files. The
// archive stays in memory: no file needs closing later, and no member's name is ever used as a path.
func (l *lister) archive(name string) error {
	data, err := readFile(name, maxArchiveSize)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("cannot read the zip file %s: %w; check that it is whole, "+
			"or if it is itself an input, put it into a folder and give that", name, err)
	}
	slices.SortFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	var unpacked uint64
	for _, member := range archive.File {
		spelled := strings.ReplaceAll(member.Name, `\`, "/")
		base := path.Base(spelled)
		isFile := member.Mode().IsRegular() && !strings.HasSuffix(spelled, "/")
		if !isFile || isOfMacOS(base) || l.typed && (strings.HasPrefix(base, ".") || !isTestName(base)) {
			continue
		}
		if member.Flags&encrypted != 0 || member.Method != zip.Store && member.Method != zip.Deflate {
			return fmt.Errorf("cannot read the zip file %s: it has a password, or another compression than deflate; "+
				"unpack it, and give the folder", name)
		}
		if member.UncompressedSize64 > maxUnpackedSize-unpacked {
			return fmt.Errorf("the zip file %s unpacks to more than %d GiB; split it", name, maxUnpackedSize>>30)
		}
		unpacked += member.UncompressedSize64
		if err := l.add(Entry{Name: name + "/" + member.Name, Size: int64(member.UncompressedSize64), open: member.Open}); err != nil {
			return err
		}
	}
	return nil
}
