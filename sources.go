// Package fizz holds the sources of the plugin and the runtime, for a fizz that must build them
// where it runs. It is at the root because go:embed reaches no parent folder.
package fizz

import "embed"

// Sources has the layout of the repository.
//
//go:embed plugin rt server/target/abi/*.h
var Sources embed.FS
