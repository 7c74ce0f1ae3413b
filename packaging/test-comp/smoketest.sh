#!/bin/sh
# Succeeds if fizz works on this machine: it must reach the error in a small 32-bit program.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$here/bin/fizz" test-comp --property "$here/coverage-error-call.prp" --cpu-time 60 --m32 "$here/thermostat.c"
grep -l coversError test-suite/*.xml
