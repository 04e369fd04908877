#!/usr/bin/env bash
# Builds for each platform named, and runs the C tests and a model of each format there.
# `scripts/setup.sh ci` installs what they need.
#
#   sanitizers   this machine, under ASan and UBSan, with the operators' and quick image tests
#   threads      this machine, under ThreadSanitizer: the thread pool, and many sessions at once
#   fuzz         a short seeded run of every fuzzer, in a build of its own by Clang
#   glibc-2.12   CentOS 6's C library and loader
#   old-cpus     the same build, on emulated processors that lack AVX2
#   old-gcc      built by GCC 7, without optimisation
#   windows      under wine; the kernels and the models run through OpenCL too
#   aarch64      under qemu, with and without the dot product
#   windows-tflite  after `windows`: a TensorFlow Lite program outside the tree, on OpenCL
#   java-glibc-2.12  lichen.jar on Java 8, on that C library and without OpenCL
#   java-windows, java-aarch64  lichen.jar on those systems' Java, under wine and qemu
#   avx512       the AVX-512 and VNNI kernels, through SIMDe where this machine lacks them
#   opencl       the kernels' trials on PoCL, as a CPU and as a small GPU; on Mesa's device that lacks
#                double precision; and under Oclgrind
#   releases     drafts of all that `make dist` builds: inspected, linked and installed
#   android      after `releases`: the arm64 libraries on a real bionic, and the AAR through R8 and aapt
#   subdirectory as a part of another project, without some formats and OpenCL
source "$(dirname "$0")/common.sh"
source scripts/targets.sh

old_loader=("$sysroot/lib64/ld-2.12.so" --library-path "$sysroot/lib64")

# Takes the name of a toolchain file, then the command that runs that platform's programs.
test_across() {
    local toolchain="$1" folder="build/$1" command=lichen library=liblichen.so
    shift
    if [ "$toolchain" = windows ]; then
        command=lichen.exe library=lichen.dll
    fi
    build_target "$toolchain" -DLICHEN_BUILD_TESTS=ON \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$(IFS=';' && echo "$*")"
    run_c_tests "$folder"
    LICHEN_COMMAND="$PWD/$folder/$command" LICHEN_LIBRARY="$PWD/$folder/$library" \
        LICHEN_LAUNCHER="$(printf '%q ' "$@")" "$venv/bin/pytest" -q tests/platform
}

# Python was not built with the sanitizer's runtime. That must find the C++ one too, for ONNX Runtime's
# exceptions.
run_sanitized_pytest() {
    PYTHONPATH=build/sanitizers/package ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
        LICHEN_COMMAND="$PWD/build/sanitizers/lichen" \
        LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
        "$venv/bin/pytest" -q --capture=sys "$@"
}

test_sanitizers() {
    build_for_tests build/sanitizers -DLICHEN_SANITIZE=address,undefined
    run_c_tests build/sanitizers
    LICHEN_COMMAND="$PWD/build/sanitizers/lichen" \
        "$venv/bin/pytest" -q tests/platform/test_small_model.py
    build_package_over build/sanitizers --config-settings cmake.define.LICHEN_SANITIZE=address,undefined
    # The sanitizer's allocator is not safe across a fork.
    run_sanitized_pytest tests/{onnx,tflite,dl4j} -k 'not fork'
    run_sanitized_pytest tests/image/test_{chains,expression,statistics,models{,_formats,_of_pixels}}.py \
        -k 'not fork and not opencl'
}

# Work is shared out above the kernels, so the plain ones will do, which halves the build.
test_threads() {
    configure_for_tests build/threads -DLICHEN_SANITIZE=thread -DLICHEN_COMPILES_{SSE2,NEON}=OFF
    cmake --build build/threads --target test_os_pool test_concurrency -- --quiet
    run_c_tests build/threads -R 'test_os_pool|test_concurrency'
}

test_old_cpus() {
    test_across glibc-2.12 qemu-x86_64 -cpu qemu64 "${old_loader[@]}"
    # One has AVX without AVX2, and the other has AVX2 under a system that does not save it.
    local cpu
    for cpu in SandyBridge Haswell,-xsave; do
        qemu-x86_64 -cpu "$cpu,check=off" "${old_loader[@]}" build/glibc-2.12/test_os features
    done
}

test_windows() {
    use_wine
    LICHEN_TEST_DEVICES="cpu opencl" test_across windows wine
    LICHEN_TEST_OPENCL_REPEATS=1 wine build/windows/test_kernels.exe
    wineserver --wait
}

test_old_gcc() {
    local folder=build/old-gcc
    cmake -S . -B "$folder" -G Ninja --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Draft \
        -DCMAKE_FIND_ROOT_PATH="$cache/old-gcc" \
        -DCMAKE_TOOLCHAIN_FILE=cmake/toolchains/target_libraries_only.cmake \
        -DCMAKE_C_COMPILER="$cache/old-gcc/bin/x86_64-conda_cos6-linux-gnu-gcc" >/dev/null
    cmake --build "$folder" -- --quiet
    grep -q '^LICHEN_COMPILES_AVX512:INTERNAL=1' "$folder/CMakeCache.txt" || fail "AVX-512 was left out"
    LICHEN_COMMAND="$PWD/$folder/lichen" "$venv/bin/pytest" -q tests/platform/test_small_model.py
}

test_releases() {
    scripts/dist.sh --draft
    use_wine
    LICHEN_RELEASES=build/dist "$venv/bin/pytest" -q tests/release/test_{archives,linking,maven,python}.py
    wineserver --wait
}

test_android() {
    require_package
    configure_for_tests build/test
    cmake --build build/test --target lichen_jni -- --quiet
    LICHEN_RELEASES="${LICHEN_RELEASES:-build/dist}" LICHEN_ANDROID_TOOLS="$cache/android-tools" \
        "$venv/bin/pytest" -q tests/android/{on_bionic,in_an_app}.py
}

test_aarch64() {
    local qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
    test_across aarch64 "${qemu[@]}" -cpu cortex-a53
    LICHEN_TEST_INSTRUMENTED=1 "${qemu[@]}" -cpu cortex-a76 build/aarch64/test_kernels integer_products |
        tee build/aarch64/dot.log
    grep -q neon-dot build/aarch64/dot.log || fail "the dot product kernels were not tried"
}

# The tests' writer of TensorFlow Lite models imports it.
require_package() {
    "$venv/bin/python" -c 'import lichen' 2>/dev/null || scripts/install-package.sh
}

test_windows_tflite() {
    use_wine
    require_package
    "$venv/bin/pytest" -q tests/compat/tflite_under_wine.py
    wineserver --wait
}

# Takes a target, the files of tests/java to run, and then the command that starts Java there.
test_jar() {
    local folder="$PWD/build/java-$1" files
    read -ra files <<<"$2"
    require_package
    build_target "$1"
    gather_tested_native "$1" "$folder/natives"
    maven package --projects core --also-make -Dmaven.test.skip -Dlichen.build="$folder"
    LICHEN_JAR="$folder/core/lichen.jar" LICHEN_JAVA="$(printf '%q ' "${@:3}")" \
        "$venv/bin/pytest" -q "${files[@]/#/tests/java/}"
}

test_java_on_old_glibc() {
    # Java looks for its files from the program that was started, which is the loader.
    local bin="$cache/java-8/bin"
    local files=(on_old_glibc.py test_{formats,closing,class_loaders}.py
        test_paths.py::test_odd_paths_that_the_locale_cannot_spell)
    install --compare "${old_loader[0]}" "$bin"
    test_jar glibc-2.12 "${files[*]}" "$bin/ld-2.12.so" "${old_loader[@]:1}" "$bin/java"
}

test_java_on_windows() {
    use_wine
    test_jar windows "test_formats.py on_windows.py" \
        wine "$cache/java-win-64/Library/lib/jvm/bin/java.exe"
    wineserver --wait
}

test_java_on_aarch64() {
    local root="$cache/java-arm64"
    test_jar aarch64 test_formats.py qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu cortex-a76 \
        -E LD_LIBRARY_PATH="$root/lib/aarch64-linux-gnu:$root/usr/lib/aarch64-linux-gnu" \
        "$root/usr/lib/jvm/java-17-openjdk-arm64/bin/java"
}

test_avx512() {
    if grep -qw avx512vl /proc/cpuinfo; then
        echo "This machine has AVX-512, so its ordinary tests run those kernels."
        return
    fi
    configure_for_tests build/avx512 -DLICHEN_SIMDE_INCLUDE="$conda_prefix/include"
    basename -s .c tests/c/test_kernels*.c | xargs ninja -C build/avx512 --quiet
    run_c_tests build/avx512 -R test_kernels
}

# Takes the driver's file, and then variables for the environment.
try_kernels_on() {
    (cd build/test && env OCL_ICD_VENDORS="$1" LICHEN_TEST_OPENCL_REPEATS=1 "${@:2}" \
        ctest --no-tests=error --output-on-failure --parallel 2 -R test_kernels)
}

test_opencl() {
    local vendors=/etc/OpenCL/vendors grind="$PWD/build/test/oclgrind"
    local small_gpu=has_local_memory=1,local_bytes=16384,largest_allocation=134217728
    build_for_tests build/test
    try_kernels_on "$vendors/pocl.icd"
    # With one compute unit it takes large tiles, and at one megahertz it cuts launches up.
    try_kernels_on "$vendors/pocl.icd" LICHEN_OPENCL_LIMITS="$small_gpu,compute_units=1,megahertz=1"
    try_kernels_on "$vendors/rusticl.icd" RUSTICL_ENABLE=llvmpipe

    # Oclgrind exits with 0 whatever it finds.
    echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >"$grind.icd"
    for program in test_kernels test_kernels_stencil; do
        OCL_ICD_VENDORS="$grind.icd" OCLGRIND_DATA_RACES=1 OCLGRIND_LOG="$grind.log" \
            LICHEN_TEST_OPENCL_REPEATS=1 timeout 600 "build/test/$program"
        [ ! -s "$grind.log" ] || fail "Oclgrind found: $(head -40 "$grind.log")"
    done
}

[ $# -gt 0 ] || fail "name one or more of the platforms listed at the top of this script"
for platform in "$@"; do
    echo "==== $platform"
    case "$platform" in
    sanitizers) test_sanitizers ;;
    threads) test_threads ;;
    fuzz) scripts/fuzz.sh --seeded ;;
    glibc-2.12) test_across glibc-2.12 "${old_loader[@]}" ;;
    old-cpus) test_old_cpus ;;
    old-gcc) test_old_gcc ;;
    windows) test_windows ;;
    aarch64) test_aarch64 ;;
    windows-tflite) test_windows_tflite ;;
    java-glibc-2.12) test_java_on_old_glibc ;;
    java-windows) test_java_on_windows ;;
    java-aarch64) test_java_on_aarch64 ;;
    avx512) test_avx512 ;;
    opencl) test_opencl ;;
    releases) test_releases ;;
    android) test_android ;;
    subdirectory) "$venv/bin/pytest" -q tests/release/test_subdirectory.py ;;
    *) fail "there is no platform called $platform" ;;
    esac
done
