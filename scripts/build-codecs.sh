#!/usr/bin/env bash
# Builds the command's picture libraries as static archives, from Debian's sources, unless the cache
# has them. Takes the folder to install into, then CMake's arguments for the target.
# Debian's own archives need its glibc, and its libtiff a C++ runtime.
source "$(dirname "$0")/common.sh"

prefix="$1"
target_options=("${@:2}")
sources="$cache/codecs/sources"
packages=(zlib libexif libjpeg-turbo libpng1.6 tiff expat)

# apt works on lists of its own here, so the system's settings stay as they are.
fetch_sources() {
    local draft="$sources.part" package
    rm -rf "$draft" "$sources"
    mkdir -p "$draft/lists/partial" "$draft/parts"
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' \
        "Codename: $(source /etc/os-release && echo "$VERSION_CODENAME")" |
        sort -u >"$draft/sources.list"
    [ -s "$draft/sources.list" ] || fail "this needs Debian, and an 'apt-get update' first"
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$draft/sources.list"
        -o Dir::Etc::SourceParts="$draft/parts" -o Dir::State::Lists="$draft/lists"
        -o Dir::Cache="$draft")
    "${apt[@]}" update
    (cd "$draft" && "${apt[@]}" source --download-only "${packages[@]}" >/dev/null)
    for package in "${packages[@]}"; do
        dpkg-source -q --no-check --extract "$draft/$package"_*.dsc "$draft/$package" >/dev/null
    done
    echo "${packages[*]}" >"$draft/packages.txt"
    mv "$draft" "$sources"
}

# Takes a source folder, then its options.
build() {
    local folder="$prefix/build/$(basename "$1")"
    cmake -G Ninja -B "$folder" --no-warn-unused-cli -Wno-dev -Wno-deprecated "${target_options[@]}" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS_NONE="-O2 -DNDEBUG -w" -DBUILD_SHARED_LIBS=OFF \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -S "$@" >/dev/null
    cmake --build "$folder" -- --quiet
    cmake --install "$folder" >/dev/null
}

if cmp -s scripts/build-codecs.sh "$prefix/recipe"; then
    exit
fi
echo "Building the picture libraries into $prefix"
[ "$(cat "$sources/packages.txt" 2>/dev/null)" = "${packages[*]}" ] || fetch_sources
rm -rf "$prefix"

build cmake/codecs -DSOURCES="$sources"
build "$sources/libjpeg-turbo" -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF
build "$sources/libpng1.6" -DPNG_SHARED=OFF -DPNG_EXECUTABLES=OFF -DPNG_TESTS=OFF
# XML_DTD brings the limit on expanding entities. Debian's patches need it to be 1, where Expat's own
# option would define it as nothing. arc4random would need glibc 2.36.
CFLAGS=-DXML_DTD=1 build "$sources/expat/expat" -DEXPAT_DTD=OFF -DEXPAT_SHARED_LIBS=OFF \
    -DHAVE_ARC4RANDOM_BUF=OFF -DHAVE_ARC4RANDOM=OFF \
    -DEXPAT_BUILD_TOOLS=OFF -DEXPAT_BUILD_TESTS=OFF -DEXPAT_BUILD_EXAMPLES=OFF -DEXPAT_BUILD_DOCS=OFF
# libtiff asks for a C++ compiler even when it has no use for one.
build "$sources/tiff" -Dtiff-tools=OFF -Dtiff-tests=OFF -Dtiff-contrib=OFF -Dtiff-docs=OFF \
    -Dcxx=OFF -Dold-jpeg=OFF -DCMAKE_CXX_COMPILER_FORCED=ON

mkdir "$prefix/licences"
for package in "${packages[@]}"; do
    {
        dpkg-parsechangelog --file "$sources/$package/debian/changelog" | grep -E '^(Source|Version):'
        cat "$sources/$package/debian/copyright"
    } >"$prefix/licences/$package.txt"
done
cat "$sources/libexif/COPYING" >>"$prefix/licences/libexif.txt"
rm -rf "$prefix/build"
cp scripts/build-codecs.sh "$prefix/recipe"
