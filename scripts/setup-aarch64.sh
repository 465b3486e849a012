# The cross compiler, qemu, and arm64 libraries in .deps/. scripts/setup.sh sources this file.

install_packages gcc-aarch64-linux-gnu qemu-user dpkg-dev

# Debian 12's libraries on every release: those of 13 call functions that glibc 2.35 lacks.
suite=bookworm
sysroot=$PWD/.deps/aarch64
# shellcheck disable=SC2086
libraries=$(printf '%s\n' $packages libcmocka-dev | grep -e '-dev$' | sort -u)
wheels="nvidia-cuda-cupti==13.0.85 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88"

# An apt with its own state, so that this machine's architectures and packages stay as they are.
arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Dir::Etc::SourceList="$sysroot/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State="$sysroot/apt" -o Dir::State::Status=/dev/null -o Dir::Cache="$sysroot/apt" "$@"
}

debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk -v release="$(. /etc/os-release && echo "${VERSION_CODENAME:-}")" \
            '$1 == release || $1 == "stable" { print $2; exit }'
}

unpack_libraries() {
    mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
    if [ -z "$mirror" ] || [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
        echo "setup: the aarch64 build needs debian-archive-keyring, and a Debian mirror in apt's sources or DEBIAN_MIRROR" >&2
        exit 1
    fi
    mkdir -p "$sysroot/apt/lists/partial" "$sysroot/apt/archives/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$sysroot/apt/sources.list"
    arm64_apt update
    # shellcheck disable=SC2086
    arm64_apt install -y --download-only --no-install-recommends $libraries
    for archive in "$sysroot"/apt/archives/*.deb; do
        dpkg-deb -x "$archive" "$sysroot"
    done
    rm -r "$sysroot/apt"
    # An absolute link would lead out of the sysroot.
    find "$sysroot" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
}

if [ "$(cat "$sysroot/contents" 2>/dev/null)" != "$suite $libraries $wheels" ]; then
    echo "setup: unpacking Debian's arm64 libraries and NVIDIA's aarch64 wheels into .deps/"
    rm -rf "$sysroot" .deps/wheels-aarch64
    unpack_libraries
    # shellcheck disable=SC2086
    pip_install --no-deps --target .deps/wheels-aarch64 \
        --platform manylinux_2_25_aarch64 --platform manylinux2014_aarch64 $wheels
    echo "$suite $libraries $wheels" >"$sysroot/contents"
fi
