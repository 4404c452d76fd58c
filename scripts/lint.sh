#!/bin/sh
# Checks the sources. Usage: lint.sh COMPILER_FLAG...
# With ONLY set to a list of paths, checks only those.
set -eu

files() {
    # shellcheck disable=SC2086
    git ls-files -co --exclude-standard -- ${ONLY:-.} | grep -E "$1" || true
}

# The examples include the header that is installed.
mkdir -p build/include
scripts/plugin-header.sh >build/include/spillbench.h
set -- "$@" -Ibuild/include

files '\.[ch]$' | xargs -r clang-format-22 --dry-run -Werror
scripts/check-layers.sh
files '\.sh$|^\.ci/run$' | xargs -r shellcheck
files '\.py$' | xargs -r ruff check --quiet
files '\.py$' | xargs -r ruff format --check --quiet
for folder in $(files '\.py$' | grep -v '^tests/' | xargs -r dirname | sort -u); do
    mypy --strict --no-error-summary --cache-dir build/mypy "$folder"/*.py
done
files '\.c$' | xargs -r -P "$(nproc)" -n 8 "${CC:-cc}" "$@" -Werror -fsyntax-only
files '\.c$' | xargs -r -P "$(nproc)" -I {} \
    clang-tidy-22 --quiet {} -- "$@" -fno-caret-diagnostics
