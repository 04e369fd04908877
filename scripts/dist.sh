#!/usr/bin/env bash
# Builds the releases named, or all, into dist/ with their checksums. `scripts/setup.sh dist` installs
# what they need.
#
#   linux-x86_64  linux-aarch64  windows-x64  macos-universal  android-arm64  android-x86_64
#   wheel  sdist  maven
#
# With --draft first, they go to build/dist, and the macOS and Android ones are quick to build: they
# are not optimised, and have only the plain kernels.
source "$(dirname "$0")/common.sh"
source scripts/targets.sh

output="$PWD/dist" build_type=Release draft_options=()
if [ "${1:-}" = --draft ]; then
    output="$PWD/build/dist" build_type=Draft
    draft_options=(-DLICHEN_WERROR=ON -DLICHEN_COMPILES_SSE2=OFF -DLICHEN_COMPILES_NEON{,_DOT}=OFF)
    shift
fi
staging="$PWD/build/staging"
version="$(sed -n 's/^#define LICHEN_VERSION "\(.*\)"/\1/p' include/lichen.h)"

# Takes the toolchain and the processor.
untested_folder() {
    echo "build/$1-$2-${build_type,,}"
}

# Takes the toolchain, the processor, and then further arguments for CMake.
build_untested() {
    local folder
    folder="$(untested_folder "$1" "$2")"
    cmake -S . -B "$folder" -G Ninja --no-warn-unused-cli "${draft_options[@]}" \
        -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/$1.cmake" -DCMAKE_SYSTEM_PROCESSOR="$2" \
        -DCMAKE_BUILD_TYPE="$build_type" -DLICHEN_JDK="$(find_jdk)" "${@:3}" >/dev/null
    cmake --build "$folder" -- --quiet
}

# Each function named install_* takes a target, and then the tree to install it into.

install_tested() {
    build_target "$1"
    cmake --install "build/$1" --strip --prefix "$2" >/dev/null
    cp -r "$cache/codecs/$1/licences" "$2/share/doc/lichen/codecs"
}

# Each DLL gets a .def, and an import library in Microsoft's own form, which MinGW reads too.
# Microsoft's linker has dropped parts of MinGW's form under /OPT:REF.
install_windows() {
    install_tested "$@"
    local dll name
    for dll in "$2"/bin/*.dll; do
        name="$(basename "$dll" .dll)"
        printf 'LIBRARY %s.dll\nEXPORTS\n' "$name" >"$2/lib/$name.def"
        llvm-readobj-15 --coff-exports "$dll" | sed -n 's/^  Name: /    /p' >>"$2/lib/$name.def"
        llvm-dlltool-15 -m i386:x86-64 -d "$2/lib/$name.def" -l "$2/lib/$name.lib"
    done
}

make_macos_sysroot() {
    local libc name
    libc="$("$venv/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/lib/libc"
    mkdir -p "$1/usr/lib"
    ln -sfn "$libc/include/any-macos-any" "$1/usr/include"
    for name in libSystem libm; do
        ln -sf "$libc/darwin/libSystem.tbd" "$1/usr/lib/$name.tbd"
    done
}

build_macos() {
    local root="$PWD/build/macos-sysroot"
    make_macos_sysroot "$root"
    build_untested macos arm64 -DCMAKE_OSX_SYSROOT="$root"
    build_untested macos x86_64 -DCMAKE_OSX_SYSROOT="$root"
}

install_macos() {
    local file intel="$staging/macos-x86_64"
    build_macos
    rm -rf "$intel"
    cmake --install "$(untested_folder macos arm64)" --prefix "$2" >/dev/null
    cmake --install "$(untested_folder macos x86_64)" --prefix "$intel" >/dev/null
    for file in $(cd "$2" && find bin lib -maxdepth 1 -type f); do
        llvm-lipo-15 -create "$2/$file" "$intel/$file" -output "$staging/universal"
        cat "$staging/universal" >"$2/$file"
    done
}

# Takes the processor and the folder. cmake/android/README.md says what this is.
make_android_sysroot() {
    local library clang=(clang-15 --target="$1-linux-android24" --sysroot="$2" -fPIC)
    mkdir -p "$2/usr/include" "$2/usr/lib"
    for library in libc libm libdl; do
        cp -rp "cmake/android/$library/." "$2/usr/include"
        grep -rhoP '^(?!extern)\w[\w ]*[ *]\K\w+(?=\()' "cmake/android/$library" |
            sed 's/.*/void &(void) {}/' |
            "${clang[@]}" -x c - -w -fno-builtin -shared -nostdlib -fuse-ld=lld-15 \
                -Wl,-soname,"$library.so" -o "$2/usr/lib/$library.so"
    done
    "${clang[@]}" -O2 -fvisibility=hidden -c cmake/android/crtbegin_so.c -o "$2/usr/lib/crtbegin_so.o"
}

build_android() {
    local root="$PWD/build/android-$1-sysroot"
    make_android_sysroot "$1" "$root"
    build_untested android "$1" -DCMAKE_SYSROOT="$root" -DLICHEN_BUILD_CLI=OFF
}

install_android() {
    build_android "$1"
    cmake --install "$(untested_folder android "$1")" --prefix "$2" >/dev/null
}

# Takes the release's name, its install_* function and that function's target.
make_archive() {
    local name="lichen-$version-$1"
    rm -rf "${staging:?}/$name" "$output/$name".*
    "$2" "$3" "$staging/$name"
    if [ "$3" = windows ]; then
        (cd "$staging" && cmake -E tar cf "$output/$name.zip" --format=zip "$name")
    else
        tar -C "$staging" --sort=name --owner=0 --group=0 --numeric-owner -czf "$output/$name.tar.gz" "$name"
    fi
}

# Only the extension is compiled, around the static library of the Linux release.
make_wheel() {
    local folder="$staging/wheel"
    rm -rf "$folder" "$output"/*.whl
    install_tested glibc-2.12 "$folder/lichen"
    # Debian keeps a part of Python's headers outside their folder.
    CFLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64 -idirafter /usr/include" \
        "$venv/bin/pip" wheel --quiet --disable-pip-version-check --no-build-isolation --no-deps \
        --config-settings cmake.define.LICHEN_PREBUILT="$folder/lichen" --wheel-dir "$folder" .
    PATH="$venv/bin:$PATH" auditwheel repair --plat manylinux_2_12_x86_64 --only-plat \
        --wheel-dir "$output" "$folder"/*.whl
}

make_sdist() {
    "$venv/bin/python" -m build --quiet --sdist --no-isolation --outdir "$output"
}

# Takes the folder to put them in.
build_all_natives() {
    local target
    for target in glibc-2.12 aarch64 windows; do
        build_target "$target"
        gather_tested_native "$target" "$1"
    done
    build_macos
    gather_native "$(untested_folder macos arm64)/liblichen_jni.dylib" "$1/macos-aarch64"
    gather_native "$(untested_folder macos x86_64)/liblichen_jni.dylib" "$1/macos-x86_64"
    for target in aarch64 x86_64; do
        build_android "$target"
        gather_native "$(untested_folder android "$target")/liblichen_jni.so" "$1/android-$target"
    done
}

make_maven() {
    local folder="$staging/java"
    rm -rf "$folder" "$output/maven"
    build_all_natives "$folder/natives"
    maven deploy --activate-profiles release -Dlichen.build="$folder" \
        -DaltDeploymentRepository="dist::file:$output/maven"
    cp "$folder/imagej/lichen_imagej.jar" "$output"
}

if [ $# = 0 ]; then
    set -- linux-x86_64 linux-aarch64 windows-x64 macos-universal android-arm64 android-x86_64 \
        wheel sdist maven
    rm -rf "$output"
fi
mkdir -p "$output" "$staging"
for release in "$@"; do
    echo "---- $release"
    case "$release" in
    linux-x86_64) make_archive "$release" install_tested glibc-2.12 ;;
    linux-aarch64) make_archive "$release" install_tested aarch64 ;;
    windows-x64) make_archive "$release" install_windows windows ;;
    macos-universal) make_archive "$release" install_macos universal ;;
    android-arm64) make_archive "$release" install_android aarch64 ;;
    android-x86_64) make_archive "$release" install_android x86_64 ;;
    wheel) make_wheel ;;
    sdist) make_sdist ;;
    maven) make_maven ;;
    *) fail "there is no release called $release; the top of this script lists them" ;;
    esac
done
cd "$output"
find . -type f ! -name SHA256SUMS -printf '%P\n' | sort | xargs sha256sum >SHA256SUMS
