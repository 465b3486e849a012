#!/bin/sh
# `dist` cross-builds the aarch64 packages in build-aarch64/. `test [CTEST_OPTION...]` also runs them,
# and the tests, under qemu-user.
set -eu
cd "$(dirname "$0")/.."
build=$PWD/build-aarch64
sysroot=$PWD/.deps/aarch64
jobs=${JOBS:-$(nproc)}
newest_glibc=2.35

# docs/aarch64.md gives the reason for each.
left_out='^test_(faults_.*|cases|check|refusals|sweep|translate|program|proof|top_terminal|page|perfetto)$'
case_left_out() {
    case $1 in
    */test_counting) echo child_processes_share_a_gpu ;;
    */test_file_systems) echo everything_works_without_locks_or_shared_mmap ;;
    */test_prometheus) echo the_file_is_written_during_the_run_and_at_its_end ;;
    */test_interface) echo test_it_imports_nothing_that_prints_or_ends_the_process ;;
    esac
}

fail() {
    echo "aarch64: $*" >&2
    exit 1
}

build_with() {
    scripts/setup.sh aarch64
    # A run that was killed has left its scripts in place.
    unwrap_programs
    cmake -S . -B "$build" -G Ninja --log-level=WARNING --toolchain "$PWD/cmake/aarch64.cmake" \
        -DWARPMETER_STATIC_DEPS=ON -DCMAKE_INSTALL_LIBDIR=lib "$@"
    cmake --build "$build" --parallel "$jobs"
}

elf_files() {
    find "$1" -type f ! -name '*.a' ! -name '*.o' ! -path '*/CMakeFiles/*' ! -path '*/_CPack*' | while read -r file; do
        [ "$(head -c 4 "$file" | tr -d '\0')" != "$(printf '\177ELF')" ] || echo "$file"
    done
}

check_needs() {
    elf_files "$1" | while read -r file; do
        readelf -h "$file" | grep -q AArch64 || fail "$file is not for aarch64"
        other=$(readelf -d "$file" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | grep -Ev '^(libc\.|libm\.|ld-linux)' || true)
        [ -z "$other" ] || fail "$file needs $other"
        # A version that is no number, such as GLIBC_ABI_DT_RELR, sorts last.
        needed=$(readelf -V "$file" | sed -n 's/.*Name: GLIBC_\([^ ]*\).*/\1/p' | sort -V | tail -n 1)
        printf '%s\n' "$needed" "$newest_glibc" | sort -CV || fail "$file needs glibc $needed, past $newest_glibc"
        echo "aarch64: ${file#"$build"/unpacked/} needs only glibc $needed"
    done
}

# Makes the packages in the folder $1, and unpacks and checks them.
make_packages() {
    rm -rf "$1"/*.deb "$1"/*.tar.gz "$build/unpacked"
    (cd "$build" && cpack -B "$1")
    mkdir -p "$build/unpacked/tarball"
    tar -xzf "$1"/*.tar.gz -C "$build/unpacked/tarball" --strip-components 1
    dpkg-deb -x "$1"/*.deb "$build/unpacked/deb"
    [ "$(dpkg-deb -f "$1"/*.deb Architecture)" = arm64 ] || fail "the .deb is not marked arm64"
    check_needs "$build/unpacked"
}

# qemu looks for each absolute path here first.
make_root() {
    rm -rf "$build/root"
    mkdir -p "$build/root/usr/lib" "$build/root/lib"
    for path in lib/ld-linux-aarch64.so.1 lib/aarch64-linux-gnu usr/lib/aarch64-linux-gnu; do
        ln -s "$sysroot/$path" "$build/root/$path"
    done
    aarch64-linux-gnu-gcc --sysroot="$sysroot" -D_GNU_SOURCE -Wall -Wextra -Werror -shared -fPIC \
        tests/support/own_path.c -o "$build/root/libown_path.so"
}

# Without binfmt_misc, the kernel cannot start these programs, so a script takes the place of each.
wrap_programs() {
    qemu=$(command -v qemu-aarch64)
    elf_files "$build" | while read -r file; do
        readelf -l "$file" | grep -q INTERP || continue
        mv "$file" "$file.elf"
        cat >"$file" <<END
#!/bin/sh
exec "$qemu" -cpu cortex-a76 -L "$build/root" -E LD_PRELOAD=/libown_path.so \\
    -E WM_SKIP_CASE=$(case_left_out "$file") -0 "\$0" "$file.elf" "\$@"
END
        chmod +x "$file"
    done
}

unwrap_programs() {
    [ -d "$build" ] || return 0
    find "$build" -name '*.elf' | while read -r file; do
        mv "$file" "${file%.elf}"
    done
}

try_package() (
    cd "$build/unpacked"
    fake=$build/tests/fake
    WARPMETER_SYSROOT=/nonexistent LD_LIBRARY_PATH=$fake/driver WARPMETER_CUPTI=$fake/cupti \
        "$1" stat --exact --strict -- "$fake/program" launch copy 64 1000
)

dist() {
    # With no CUPTI_LIBRARY, the binaries hold no path of this machine to look for CUPTI in.
    build_with -DWARPMETER_TESTS=OFF -DCUPTI_LIBRARY:FILEPATH=
    make_packages "$build"
}

run_tests() {
    build_with -DWARPMETER_TESTS=ON -UCUPTI_LIBRARY
    make_packages "$build/trial"
    make_root
    trap unwrap_programs EXIT
    trap 'exit 1' HUP INT TERM
    wrap_programs
    try_package tarball/bin/warpmeter
    try_package deb/usr/bin/warpmeter
    ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error -E "$left_out" "$@"
}

case ${1:-} in
dist) dist ;;
test) shift && run_tests "$@" ;;
*) fail "usage: $0 dist | test [CTEST_OPTION...]" ;;
esac
