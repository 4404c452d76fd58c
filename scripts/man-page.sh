#!/bin/sh
# Prints the man page, made from the program's help. Usage: man-page.sh PROGRAM VERSION
set -eu
program=$1

verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
    echo .fi
}

printf '%s\n' ".TH SPILLBENCH 1 \"\" \"spillbench $2\"" '.SH NAME' \
    'spillbench \- compare register spilling strategies on real shaders' '.SH DESCRIPTION'
"$program" --help | verbatim
echo '.SH COMMANDS'
"$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p' | while read -r command; do
    echo ".SS $command"
    "$program" "$command" --help | verbatim
done
printf '%s\n' '.SH EXIT STATUS' \
    '0 on success; 1 for bad input, a failed check or a failed cell; 2 for wrong usage.'
