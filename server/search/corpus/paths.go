package corpus

import "path/filepath"

// Resolve returns a path's absolute form without symbolic links. Its last parts need not exist.
func Resolve(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return filepath.Join(Resolve(filepath.Dir(absolute)), filepath.Base(absolute))
}

// Within reports whether path is the folder or lies in it.
func Within(path, folder string) bool {
	relative, err := filepath.Rel(Resolve(folder), Resolve(path))
	return err == nil && filepath.IsLocal(relative)
}
