#!/bin/sh
# Builds BUILD/spillbench_VERSION_ARCHITECTURE.deb. Usage: deb.sh BUILD VERSION
set -eu
build=$1 version=$2
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/spillbench

scripts/install.sh "$build" "$version" /usr "$root"
strip "$root/usr/bin/spillbench"
gzip -9n "$root/usr/share/man/man1/spillbench.1"

# dpkg-shlibdeps wants to stand in a source package.
: >"$work/debian/control"
mkdir "$root/DEBIAN"
libraries=$(cd "$work" && dpkg-shlibdeps -O debian/spillbench/usr/bin/spillbench)
cat >"$root/DEBIAN/control" <<END
Package: spillbench
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-spillbench} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, glslang-tools, spirv-tools
Recommends: gnuplot-nox | gnuplot, fonts-dejavu-core, sqlite3
Suggests: gcc, pkgconf, llvm-14
Section: devel
Priority: optional
Description: compare register spilling strategies on real shaders
 It runs each strategy on each shader at each register budget, checks and
 measures the plans, and keeps the results in SQLite for tables and plots.
END
dpkg-deb --root-owner-group --build "$root" "$build"
