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
        -DCMAKE_FIND_ROOT_PATH="$codecs" -DLICHEN_WERROR=ON "${@:2}" >/dev/null
    cmake --build "build/$target" -- --quiet
}

use_wine() {
    export WINEPREFIX="${WINEPREFIX:-$cache/wine}" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
    # wine spells file names in the locale's encoding.
    export LC_ALL=C.UTF-8
    # Two programs that both find the prefix missing get in each other's way.
    wineboot
}
