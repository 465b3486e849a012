#!/bin/sh
# Builds every tests/*/fuzz_*.c in build-fuzz/, and runs each for $1 seconds, by default 10. Each
# starts from the sample files of its folder. An input that fails is kept in build-fuzz/.
# Leaks are looked for at the end, since a target may keep memory from one input to the next.
set -eu
cd "$(dirname "$0")/.."
targets=$(find tests -name 'fuzz_*.c' | sed 's/\.c$//' | sort)

scripts/setup.sh fuzz
CC=clang CFLAGS=-fsanitize=fuzzer-no-link cmake -S . -B build-fuzz -G Ninja --log-level=WARNING \
    -DWARPMETER_SANITIZE=ON -DWARPMETER_WERROR=OFF
# shellcheck disable=SC2046,SC2086
cmake --build build-fuzz --target $(basename -a $targets)

for target in $targets; do
    work=build-fuzz/$target.work
    mkdir -p "$work/corpus"
    echo "fuzz: $target"
    # shellcheck disable=SC2046
    if ! "build-fuzz/$target" -max_total_time="${1:-10}" -timeout=25 -detect_leaks=0 -artifact_prefix="$work/" \
        "$work/corpus" $(find "${target%/*}" -type d -name data -o -type d -name files) >"$work/log" 2>&1; then
        tail -n 60 "$work/log"
        exit 1
    fi
    tail -n 1 "$work/log"
done
