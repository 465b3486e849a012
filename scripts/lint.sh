#!/bin/sh
# Checks the format and lint of all code. $1 is a configured build folder. --analyser adds
# the path-sensitive checks, which take ten times as long as all the rest.
set -eu
cd "$(dirname "$0")/.."

sources() {
    find include src tests examples bench -name "$1" | sort
}

echo "lint: layers"
python3 scripts/layers.py "$1"

echo "lint: ruff and mypy"
.deps/python/bin/ruff check --quiet bench data examples python scripts tests
.deps/python/bin/ruff format --quiet --check bench data examples python scripts tests
.deps/python/bin/mypy --no-error-summary bench data examples python scripts

if ! command -v clang-tidy-14 >/dev/null; then
    echo "lint: skipped clang-format and clang-tidy, as this system has no version 14"
    [ -z "${CI:-}" ]
    exit
fi

echo "lint: clang-format"
{ sources '*.[ch]'; sources '*.cu'; } | xargs clang-format-14 --dry-run -Werror

echo "lint: clang-tidy"
checks='-clang-analyzer-*'
[ "${2:-}" != --analyser ] || checks=
log="$1/clang-tidy.log"
if ! sources '*.c' | xargs -P "$(nproc)" -n 4 clang-tidy-14 -p "$1" --quiet --checks="$checks" >"$log" 2>&1; then
    grep -v 'warnings\? generated' "$log"
    exit 1
fi
