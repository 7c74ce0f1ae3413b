#!/bin/sh
# Usage: dist.sh LLVM_VERSION, from the source folder, as make dist does.
# Writes the archive, the Debian package and the Test-Comp archive into dist/. The last two ask
# for the given LLVM.
set -eu
umask 022
llvm=$1
export FIZZ_PROGRAMS=build/release
ln -f $FIZZ_PROGRAMS/fizz-cc $FIZZ_PROGRAMS/fizz-c++
version=$($FIZZ_PROGRAMS/fizz --version | sed -n 's/^fizz version //p')
name=fizz-$version-linux-x86_64
dist=$PWD/dist
stage=$PWD/build/dist
rm -rf "$stage"
mkdir -p "$dist" "$stage"

fill() {
	packaging/install.sh install "$1"
	strip "$1"/lib/fizz/*.so
}

fill "$stage/$name"
tar -C "$stage" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name"

# The competition wants one folder, with a README, a licence and a smoke test in it.
fill "$stage/fizz"
rm -r "$stage/fizz/share"
cp LICENSE examples/thermostat.c packaging/test-comp/*.* "$stage/fizz"
cp docs/test-comp.md "$stage/fizz/README.md"
printf '%s\n' "clang-$llvm" "llvm-$llvm" gcc-multilib >"$stage/fizz/ubuntu-packages.txt"
(cd "$stage" && cmake -E tar cf "$dist/fizz-$version-test-comp.zip" --format=zip fizz)

if command -v dpkg-shlibdeps >/dev/null; then
	deb=$stage/debian/fizz
	ZSH_FUNCTIONS=vendor-completions fill "$deb/usr"
	mv "$deb/usr/share/doc/fizz/LICENSE" "$deb/usr/share/doc/fizz/copyright"
	mkdir "$deb/DEBIAN"
	touch "$stage/debian/control" # dpkg-shlibdeps insists on one
	# The compiler wrappers are static, which it would complain of.
	libraries=$(cd "$stage" && dpkg-shlibdeps --warnings=0 -O "$deb"/usr/bin/fizz "$deb"/usr/lib/fizz/*.so)
	cat >"$deb/DEBIAN/control" <<-END
		Package: fizz
		Version: $version
		Architecture: amd64
		Maintainer: ${MAINTAINER:-The fizz authors}
		Installed-Size: $(du -sk "$deb/usr" | cut -f1)
		Depends: ${libraries#*=}, clang-$llvm, llvm-$llvm, libc6-dev
		Recommends: gcc-multilib, libclang-rt-$llvm-dev
		Suggests: g++-multilib, gdb
		Section: devel
		Priority: optional
		Description: test generator and fuzzer for C and C++
		 fizz builds a program with clang, searches for inputs that cover its
		 branches, and reports those that make it fail.
	END
	dpkg-deb --root-owner-group -Zgzip --build "$deb" "$dist/fizz_${version}_amd64.deb" >/dev/null
else
	echo "dist: no .deb is made without dpkg-shlibdeps (on Debian: apt install dpkg-dev)" >&2
fi
rm -r "$stage"
ls "$dist"/fizz*"$version"*
