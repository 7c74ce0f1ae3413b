// Command rt exists to build the target's runtime, which is all C, with go build -buildmode=c-archive.
// A target refers only to the C objects of the archive, so no Go is linked into it.
package main

// #cgo CFLAGS: -I${SRCDIR}/.. -std=gnu11 -D_GNU_SOURCE -O2 -msse2 -Wall -Werror -fno-stack-protector
import "C"

func main() {}
