#!/bin/sh
# Installs the program, the header for plugins, the pkg-config file, the man page and the manual.
# Usage: install.sh BUILD VERSION PREFIX [DESTDIR]
set -eu
build=$1 version=$2 prefix=$3 root=${4-}$3
umask 022

install -D -m 755 "$build/spillbench" "$root/bin/spillbench"
# The manual keeps its folders, and so its links.
{ find . -maxdepth 1 -name '*.md' && find docs examples -type f; } | while read -r file; do
    install -D -m 644 "$file" "$root/share/doc/spillbench/$file"
done
install -D -m 755 scripts/slurm-sweep.sh "$root/bin/spillbench-slurm"
mkdir -p "$root/include" "$root/share/pkgconfig" "$root/share/man/man1"

scripts/plugin-header.sh >"$root/include/spillbench.h"
scripts/man-page.sh "$build/spillbench" "$version" >"$root/share/man/man1/spillbench.1"

# A plugin links with nothing: the program that loads it has the functions.
cat >"$root/share/pkgconfig/spillbench.pc" <<END
prefix=$(printf '%s' "$prefix" | sed 's/[ "'\''\\#]/\\&/g')
includedir=\${prefix}/include

Name: spillbench
Description: The interface of spilling strategies for spillbench
Version: $version
Cflags: -I\${includedir}
Libs:
END
