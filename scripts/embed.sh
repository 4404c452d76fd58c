#!/bin/sh
# Prints the C file that defines what util/embedded.h declares.
# Usage: embed.sh VERSION DATA_FILE...
set -eu
version=$1
shift

hash_of() {
    find "$@" -type f ! -path 'corpus/real/*' ! -path 'corpus/shaders/*' ! -name '.*' |
        LC_ALL=C sort | xargs sha256sum | sha256sum | cut -c1-16
}

echo '#include "util/embedded.h"'
echo "const char spillbench_version[] = \"$version\";"
echo "const char import_code_hash[] = \"$(hash_of util ir corpus harness/sweep harness/measure/interpreter)\";"
echo "const char cell_code_hash[] = \"$(hash_of util ir corpus strategies harness)\";"
n=0
for file; do
    n=$((n + 1))
    printf 'static const char file_%d[] = {\n#embed "%s" suffix(,)\n0};\n' $n "$file"
done
echo 'const struct embedded_file embedded_files[] = {'
n=0
for file; do
    n=$((n + 1))
    printf '    {"%s", {file_%d, sizeof file_%d - 1}},\n' "$file" $n $n
done
echo '};'
echo "const size_t embedded_file_count = $n;"
