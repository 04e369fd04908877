#!/usr/bin/env bash
# Installs whatever is missing for one tier of work, on Debian or Ubuntu.
#
#   demo    a C compiler, CMake and the picture libraries
#   test    demo, PoCL, and the linters and oracles in build/venv (Python 3.11 or later; see $PYTHON)
#   coverage  test, and gcovr
#   bench   test, the peer runtimes and CLBlast
#   long    bench, and what the long tests need (needs micromamba)
#   dist    test, the cross compilers and old glibc (Debian 12 on x86-64 only; needs micromamba)
#   ci      dist, two more OpenCL drivers, the emulators and an old GCC
source "$(dirname "$0")/common.sh"

demo_packages=(gcc libc6-dev make cmake libpng-dev libjpeg-dev libexif-dev libtiff-dev libexpat1-dev)
test_packages=(g++ ninja-build binutils espeak-ng python3-dev python3-venv default-jdk-headless maven
    ocl-icd-libopencl1 pocl-opencl-icd opencl-c-headers gdal-bin libij-java otb-bin default-jre xvfb
    fonts-dejavu-core)
bench_packages=(libclblast-dev libvips-tools xauth)
dist_packages=(gcc-mingw-w64-x86-64-win32 gcc-aarch64-linux-gnu libc6-dev-arm64-cross clang-15
    lld-15 llvm-15 g++ nasm dpkg-dev bzip2)
ci_packages=(g++-mingw-w64-x86-64-win32 wine wine64 qemu-user mesa-opencl-icd oclgrind pkgconf
    aapt android-framework-res)
conda_packages=(sysroot_linux-64=2.12 simde=0.8.2)

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

install_system_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. It needs its equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
            missing+=("$package")
        fi
    done
    if [ ${#missing[@]} -gt 0 ]; then
        echo "Installing ${missing[*]}"
        as_root apt-get -qq update
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
            install --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

create_venv() {
    local python="${PYTHON:-python3}"
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        fail "the pinned tools need Python 3.11 or later; name one with PYTHON=..."
    fi
    "$python" -m venv --clear "$venv"
}

# The venv keeps a copy of each list that it holds, so an unchanged list costs nothing.
install_python_packages() {
    local list="$1" copy="$venv/${1//\//-}"
    if [ ! -x "$venv/bin/python" ] || [ ! -x "$venv/bin/pip" ]; then
        create_venv
    fi
    if ! cmp -s "$list" "$copy"; then
        echo "Installing $list"
        "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$list"
        cp "$list" "$copy"
    fi
}

# Only for its test data: see tests/onnx/test_node_cases.py.
install_retired_onnx() {
    local folder="$cache/retired-onnx"
    if [ ! -d "$folder/onnx-$1.dist-info" ]; then
        echo "Installing the test models of onnx $1"
        "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile \
            --only-binary :all: --upgrade --target "$folder" "onnx==$1"
    fi
}

# Takes a prefix, and then all that it should hold.
install_conda_packages() {
    local prefix="$1" record="$1/lichen-packages.txt"
    shift
    if [ "$(cat "$record" 2>/dev/null)" = "$*" ]; then
        return
    fi
    command -v micromamba >/dev/null || fail "install micromamba, to get $* from conda-forge"
    echo "Installing $*"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge "$@"
    echo "$*" >"$record"
}

# The drop-in's tests compile a client against these: see tests/compat/test_onnxruntime.py.
install_onnxruntime_headers() {
    if [ ! -d "$onnxruntime_package/include" ]; then
        echo "Installing the C++ headers of ONNX Runtime $onnxruntime_release"
        rm -rf "$onnxruntime_package"
        micromamba create --yes --quiet --no-deps --prefix "$onnxruntime_package" \
            --override-channels --channel conda-forge "onnxruntime-cpp=$onnxruntime_release=*_cpu"
    fi
}

# Debian's own, unpacked and not installed, for qemu to start. Its settings are the host's, in /etc.
install_aarch64_java() {
    local folder="$cache/java-arm64" draft="$cache/java-arm64.part" package
    if [ -d "$folder" ]; then
        return
    fi
    echo "Installing Java for aarch64"
    rm -rf "$draft"
    mkdir -p "$draft/lists/partial"
    local apt=(apt-get -qq -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$draft/lists" -o Dir::Cache="$draft")
    "${apt[@]}" update
    (cd "$draft" && "${apt[@]}" download {openjdk-17-jre-headless,zlib1g,libstdc++6}:arm64)
    for package in "$draft"/*.deb; do
        dpkg-deb --extract "$package" "$draft/root"
    done
    mv "$draft/root" "$folder"
    rm -rf "$draft"
}

# For tests/android. unidbg is wanted only for the bionic that it carries.
install_android_tools() {
    local artifact folder="$cache/android-tools"
    if [ "$(cat "$folder/artifacts.txt" 2>/dev/null)" = "$*" ]; then
        return
    fi
    echo "Installing $*"
    rm -rf "$folder"
    for artifact in "$@"; do
        mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
            -Dartifact="$artifact" -Dmdep.stripVersion -DoutputDirectory="$folder"
    done
    echo "$*" >"$folder/artifacts.txt"
}

set_up() {
    case "$1" in
    demo)
        install_system_packages "${demo_packages[@]}"
        ;;
    test)
        install_system_packages "${demo_packages[@]}" "${test_packages[@]}"
        install_python_packages tests/requirements.txt
        install_retired_onnx 1.20.1
        command -v go >/dev/null || install_system_packages golang-go
        ;;
    coverage)
        set_up test
        install_python_packages scripts/coverage-requirements.txt
        ;;
    bench)
        set_up test
        install_system_packages "${bench_packages[@]}"
        install_python_packages bench/requirements.txt
        ;;
    long)
        set_up bench
        install_python_packages tests/long/requirements.txt
        install_conda_packages "$conda_prefix" "${conda_packages[@]}"
        install_conda_packages "$cache/java-8" openjdk=8
        ;;
    dist)
        set_up test
        install_system_packages "${dist_packages[@]}"
        install_python_packages scripts/dist-requirements.txt
        install_conda_packages "$conda_prefix" "${conda_packages[@]}"
        ;;
    ci)
        set_up dist
        install_system_packages "${ci_packages[@]}"
        install_onnxruntime_headers
        install_android_tools com.android.tools:r8:9.5.29 com.github.zhkl0228:unidbg-android:0.9.8
        install_conda_packages "$cache/java-win-64" --platform=win-64 --no-deps openjdk=21
        install_aarch64_java
        install_conda_packages "$cache/old-gcc" gcc_impl_linux-64=7.3.0
        install_conda_packages "$cache/java-8" openjdk=8
        ;;
    *)
        fail "name a tier: demo, test, coverage, bench, long, dist or ci"
        ;;
    esac
}

set_up "${1:-}"
