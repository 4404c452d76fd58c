#!/bin/sh
# Refuses a compiler that is too old. Usage: check-compiler.sh COMPILER [FLAG...]
set -eu

if ! printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif\n' |
    "$@" -E -x c - >/dev/null 2>&1; then
    echo "spillbench needs GCC 16 or clang 22, and '$*' is neither. Name one with 'make CC=...'." >&2
    exit 1
fi
