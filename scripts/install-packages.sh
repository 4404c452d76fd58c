#!/bin/sh
# Installs the Debian packages of the named groups that are missing, and says so.
# Usage: install-packages.sh GROUP...
set -eu

packages_of() {
    case $1 in
    build) echo binutils libc6-dev make pkgconf python3 libsqlite3-dev sqlite3 libcsv-dev libinih-dev \
        libxxhash-dev zlib1g-dev libcjson-dev libgsl-dev coinor-libclp-dev coinor-libcbc-dev \
        spirv-headers libvulkan-dev spirv-tools glslang-tools gnuplot-nox fonts-dejavu-core ;;
    test) echo libcmocka-dev python3-pytest git locales ;;
    test-all) echo chromium chromium-driver python3-selenium texlive-latex-base \
        texlive-latex-recommended poppler-utils slurm-wlm munge parallel clang-22 dpkg-dev man-db ;;
    peers) echo llvm-14 mesa-vulkan-drivers ;;
    corpus) echo dpkg ;;
    lint) echo git clang-format-22 clang-tidy-22 shellcheck mypy libcmocka-dev ;;
    fuzz) echo clang-22 libclang-rt-22-dev ;;
    deb) echo dpkg-dev ;;
    *)
        echo "install-packages.sh: unknown group '$1'" >&2
        exit 2
        ;;
    esac
}

wanted=
for group; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not a Debian system. If the build fails, install the equivalents of:$wanted" >&2
    exit 0
fi

# A package also counts as present when an installed one provides it.
# shellcheck disable=SC2016
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
    sed -n 's/^installed//p' | tr ',\n' '  ')
missing=
for package in $wanted; do
    case "$installed" in
    *" $package "*) ;;
    *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

echo "Installing Debian packages:$missing" >&2
if [ "$(id -u)" -eq 0 ]; then
    as_root="env"
elif command -v sudo >/dev/null; then
    as_root="sudo"
else
    echo "That needs root. As root, run: apt-get install$missing" >&2
    exit 1
fi
$as_root apt-get update -qq || echo "Going on with the package lists that are there." >&2
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 $missing >/dev/null
