#!/bin/sh
# Usage: bundle-libraries.sh PROGRAM TOOLCHAIN FOLDER
# Copies the toolchain's shared libraries that PROGRAM needs into FOLDER, so that a copy of the
# build folder runs on a machine with no toolchain.
set -eu
mkdir -p "$3"
ldd "$1" | awk -v toolchain="$2/" 'index($3, toolchain) == 1 { print $1, $3 }' |
  while read -r name path; do
    cp "$path" "$3/.$name.$$"
    mv "$3/.$name.$$" "$3/$name"
  done
