#!/bin/sh
# Builds the manylinux wheel for x86_64 or aarch64, by default this machine's, into build-wheel/.
set -eu
cd "$(dirname "$0")/.."
export WHEEL_PROCESSOR="${1:-$(uname -m)}"
build=$PWD/build-wheel/$WHEEL_PROCESSOR
PATH=$PWD/.deps/python/bin:$PATH

[ "$WHEEL_PROCESSOR" = "$(uname -m)" ] || scripts/setup.sh "$WHEEL_PROCESSOR"
scripts/setup.sh wheel

rm -rf "$build" build-wheel/*_"$WHEEL_PROCESSOR".whl
_PYTHON_HOST_PLATFORM=linux-$WHEEL_PROCESSOR python -m build --wheel --outdir "$build" -Cbuild-dir="$build" \
    -Ccmake.toolchain-file="$PWD/cmake/manylinux.cmake" -Ccmake.define.WARPMETER_STATIC_DEPS=ON
# It finds the tag from the symbols. It takes none as an option for another processor.
auditwheel repair -w build-wheel "$build"/*.whl
ls build-wheel/*manylinux_2_28_"$WHEEL_PROCESSOR".whl
