# Sourced after common.sh: how each target is configured. The tests and the releases share the
# folders, so that what ships is what was tested.

sysroot="$conda_prefix/x86_64-conda-linux-gnu/sysroot"

# Takes glibc-2.12, aarch64 or windows, then any further arguments for CMake. Builds build/TARGET.
build_target() {
    local target="$1" codecs="$cache/codecs/$1"
    local options=(-DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/$target.cmake")
    if [ "$target" = glibc-2.12 ]; then
        options+=(-DCMAKE_SYSROOT="$sysroot")
    fi
    scripts/build-codecs.sh "$codecs" "${options[@]}"
    cmake -S . -B "build/$target" -G Ninja --no-warn-unused-cli "${options[@]}" \
        -DCMAKE_FIND_ROOT_PATH="$codecs" -DLICHEN_JDK="$(find_jdk)" -DLICHEN_WERROR=ON \
        "${@:2}" >/dev/null
    cmake --build "build/$target" -- --quiet
}

# Takes one of those three, once it is built, and the folder of natives that Maven reads.
gather_tested_native() {
    case "$1" in
    glibc-2.12) gather_native "build/$1/liblichen_jni.so" "$2/linux-x86_64" ;;
    aarch64) gather_native "build/$1/liblichen_jni.so" "$2/linux-aarch64" ;;
    windows) gather_native "build/$1/lichen_jni.dll" "$2/windows-x86_64" ;;
    esac
}

# Takes a JNI library, and the folder for a stripped copy. On macOS, LLVM signs the copy again.
gather_native() {
    mkdir -p "$2"
    llvm-strip-15 "$1" -o "$2/$(basename "$1")"
}

use_wine() {
    export WINEPREFIX="${WINEPREFIX:-$cache/wine}" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
    # wine spells file names in the locale's encoding.
    export LC_ALL=C.UTF-8
    # Two programs that both find the prefix missing get in each other's way.
    wineboot
}
