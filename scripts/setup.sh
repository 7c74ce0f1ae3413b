#!/bin/sh
# Installs the Debian packages that fizz needs and that are missing.
# The argument "test" adds what the tests use, and "lint" also the linters and the second LLVM that
# CI builds against. "bench" adds the other fuzzers, and what builds and profiles real libraries.
# "bench-unit" adds what measures the tests of fizz unit.
set -eu

build="clang llvm llvm-dev libclang-rt-dev cmake g++ gcc-multilib"
peers="afl++ g++-multilib libstb-dev"
tests="$peers autoconf automake chromium chromium-sandbox dpkg-dev gdb lcov libtool nats-server"
tests="$tests python3 unzip zlib1g-dev"
case ${1-} in
bench) packages="$build $peers bison dpkg-dev flex linux-perf tcl zlib1g-dev" ;;
bench-unit) packages="$build clang-19 dpkg-dev libclang-rt-19-dev llvm-19" ;;
test) packages="$build $tests" ;;
lint) packages="$build $tests clang-format clang-tidy clang-19 llvm-19-dev" ;;
*) packages=$build ;;
esac

if ! command -v dpkg-query >/dev/null; then
	echo "setup: this is not Debian; make sure that you have the equivalents of: $packages" >&2
	exit 0
fi

missing=
for package in $packages; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
		missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
echo "setup: installing${sudo:+ with sudo}:$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
