#!/bin/sh
# Usage: install.sh install|uninstall PREFIX, from the source folder, after make.
# FIZZ_PROGRAMS names another folder with the programs.
set -eu
prefix=$2
# A shell leaves the ~ in PREFIX=~/.local alone unless it is bash.
case $prefix in \~/*) prefix=$HOME${prefix#?} ;; esac
bin=${FIZZ_PROGRAMS:-bin}
programs="fizz fizz-cc fizz-c++"
# SHELL:FILE. Debian's zsh looks in /usr/share/zsh under another name.
completions="bash:bash-completion/completions/fizz zsh:zsh/${ZSH_FUNCTIONS:-site-functions}/_fizz
	fish:fish/vendor_completions.d/fizz.fish"

# Installing starts with this too, since a plugin of an older fizz must not stay.
for program in $programs; do rm -f "$prefix/bin/$program"; done
for completion in $completions; do rm -f "$prefix/share/${completion#*:}"; done
rm -f "$prefix"/lib/fizz/fizz-llvm*.so "$prefix"/lib/fizz/libfizz*.a
[ ! -d "$prefix/lib/fizz" ] || rmdir --ignore-fail-on-non-empty "$prefix/lib/fizz"
rm -rf "$prefix/share/doc/fizz" "$prefix/include/fizz.h"
[ "$1" = install ] || exit 0

umask 022
for program in $programs; do install -D "$bin/$program" "$prefix/bin/$program"; done
install -D -m 644 -t "$prefix/lib/fizz" lib/fizz/*
install -D -m 644 -t "$prefix/include" include/fizz.h
for completion in $completions; do
	file=$prefix/share/${completion#*:}
	mkdir -p "${file%/*}"
	"$bin/fizz" completion "${completion%:*}" >"$file"
done
for file in README.md CHANGELOG.md CONTRIBUTING.md LICENSE $(find docs examples -type f); do
	install -D -m 644 "$file" "$prefix/share/doc/fizz/$file"
done
