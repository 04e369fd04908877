#!/usr/bin/env bash
# Checks the format of all code, lints it, and checks the Python types. `--fix` formats instead.
source "$(dirname "$0")/common.sh"

find_c() {
    find include src cli compat/onnxruntime python java examples bench tests tools -name '*.[ch]' "$@" | sort
}

find_cpp() {
    find include examples tests/cpp tests/compat/onnxruntime_clients -name '*.[ch]pp' "$@" | sort
}

find_tflite() {
    find compat/tflite tests/compat/tflite_clients \( -name '*.[ch]' -o -name '*.cpp' \) "$@" | sort
}

find_kernels() {
    find src/opencl/kernels -name '*.cl'
}

find_java() {
    find java examples bench tests -name '*.java' | sort
}

# Lints the files named on standard input, compiled with the given options.
tidy() {
    xargs -P "$processors" -I FILE "$venv/bin/clang-tidy" --quiet FILE -- -std=c11 -Iinclude "$@"
}

# Kernels are linted for one instruction set, and Windows code only where MinGW's headers are.
tidy_all() {
    local python_h
    python_h="$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
    configure_for_tests build/lint -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    find_c -name '*.c' ! -path 'src/cpu/kernels/*' ! -path '*/windows*' ! -path 'python/*' \
        ! -path 'bench/*' ! -path '*/tflite_clients/*' ! -path 'tests/android/*' |
        xargs -P "$processors" -n 1 "$venv/bin/clang-tidy" --quiet -p build/lint
    find_c -path 'src/cpu/kernels/*.c' |
        tidy -Isrc --target=x86_64-linux-gnu -mavx2 -mfma -mavxvnni -DLICHEN_ISA_AVX2 \
            -DLICHEN_WITH_DOT
    find_tflite -name '*.c' ! -name windows.c | tidy -Icompat/tflite/include
    find_tflite -name '*.cpp' | tidy -Icompat/tflite/include -std=c++11
    find_c -path 'python/*.c' | tidy -isystem "$python_h"
    find_c -path 'bench/*.c' | tidy
    find_c -path 'tests/android/*.c' | tidy -Ijava/native/include -isystem "$(find_jdk)/include"
    find_cpp -name '*.cpp' ! -path '*/onnxruntime_clients/*' | tidy -std=c++11
    local onnxruntime_headers="$cache/onnxruntime-cpp-1.24.2/include/onnxruntime/core/session"
    if [ -d "$onnxruntime_headers" ]; then
        find_cpp -path '*/onnxruntime_clients/*' | tidy -std=c++17 -isystem "$onnxruntime_headers"
    fi
    if [ -d /usr/x86_64-w64-mingw32/include ]; then
        find_c -path '*/windows*.c' | tidy -Isrc -Icli --target=x86_64-w64-mingw32
        find_tflite -name windows.c | tidy --target=x86_64-w64-mingw32
    fi
}

if [ "${1:-}" = --fix ]; then
    { find_c; find_cpp; find_tflite; find_kernels; find_java; } | xargs "$venv/bin/clang-format" -i
    "$venv/bin/ruff" check --quiet --select I --fix
    "$venv/bin/ruff" format --quiet
    exit
fi

{ find_c; find_cpp; find_tflite; find_kernels; find_java; } | xargs "$venv/bin/clang-format" --dry-run --Werror
"$venv/bin/ruff" format --check
"$venv/bin/ruff" check
"$venv/bin/mypy"
scripts/dl4j.sh lint
tidy_all
