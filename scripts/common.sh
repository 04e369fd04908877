# Sourced by the other scripts: moves to the repository's root, and names the places they share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

venv="$PWD/build/venv"
cache="${LICHEN_CACHE:-$HOME/.cache/lichen}"
conda_prefix="$cache/conda"
onnxruntime_release=1.24.2
onnxruntime_package="$cache/onnxruntime-cpp-$onnxruntime_release"
processors="$(getconf _NPROCESSORS_ONLN)"

export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$processors}"
export CTEST_PARALLEL_LEVEL="${CTEST_PARALLEL_LEVEL:-$processors}"
export CTEST_OUTPUT_ON_FAILURE=1
export ORT_DISABLE_TELEMETRY=1

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

find_jdk() {
    dirname "$(dirname "$(realpath "$(command -v javac)")")"
}

maven() {
    mvn --batch-mode --no-transfer-progress --quiet --file java/pom.xml "$@"
}

# Each of these takes a build folder, then any further arguments for CMake or ctest.

configure_for_tests() {
    cmake -S . -G Ninja -DLICHEN_BUILD_TESTS=ON -DLICHEN_WERROR=ON -DLICHEN_JDK="$(find_jdk)" \
        -B "$@" >/dev/null
}

build_for_tests() {
    configure_for_tests "$@"
    cmake --build "$1" -- --quiet
}

run_c_tests() {
    (cd "$1" && ctest --no-tests=error "${@:2}")
}

# Builds the Python package over the library in a build folder, into FOLDER/package. Further
# arguments are for pip.
build_package_over() {
    cmake --install "$1" --prefix "$PWD/$1/installed" >/dev/null
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-build-isolation --no-deps \
        --upgrade --target "$1/package" --config-settings build-dir="$1/python" \
        --config-settings cmake.define.LICHEN_PREBUILT="$PWD/$1/installed" "${@:2}" .
}
