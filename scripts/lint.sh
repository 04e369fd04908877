#!/usr/bin/env bash
# Checks the format of all code, lints it, and checks the Python types. `--fix` formats instead.
source "$(dirname "$0")/common.sh"

# The files that clang-format takes, or those among them that pass the given tests of find's.
find_code() {
    find include src cli compat python java examples bench tests tools \
        \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cl' -o -name '*.java' \) "$@" | sort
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
    find_code -name '*.c' ! -path 'src/cpu/kernels/*' ! -path '*/windows*' ! -path 'python/*' \
        ! -path 'bench/*' ! -path '*compat/tflite*' ! -path 'tests/android/*' |
        xargs -P "$processors" -n 1 "$venv/bin/clang-tidy" --quiet -p build/lint
    find_code -path 'src/cpu/kernels/*.c' |
        tidy -Isrc --target=x86_64-linux-gnu -mavx2 -mfma -mavxvnni -DLICHEN_ISA_AVX2 \
            -DLICHEN_WITH_DOT
    find_code -path '*compat/tflite*.c' ! -name windows.c | tidy -Icompat -Icompat/tflite/include
    find_code -path '*compat/tflite*.cpp' | tidy -Icompat/tflite/include -std=c++11
    find_code -path 'python/*.c' | tidy -isystem "$python_h"
    find_code -path 'bench/*.c' | tidy
    find_code -path 'tests/android/*.c' | tidy -Ijava/native/include -isystem "$(find_jdk)/include"
    find_code -name '*.cpp' ! -path '*compat/*' | tidy -std=c++11
    if [ -d "$onnxruntime_package" ]; then
        find_code -path '*/onnxruntime_clients/*.cpp' |
            tidy -std=c++17 -isystem "$onnxruntime_package/include/onnxruntime/core/session"
    fi
    if [ -d /usr/x86_64-w64-mingw32/include ]; then
        find_code -path '*/windows*.c' | tidy -Isrc -Icli --target=x86_64-w64-mingw32
    fi
}

if [ "${1:-}" = --fix ]; then
    find_code | xargs "$venv/bin/clang-format" -i
    "$venv/bin/ruff" check --quiet --select I --fix
    "$venv/bin/ruff" format --quiet
    exit
fi

find_code | xargs "$venv/bin/clang-format" --dry-run --Werror
"$venv/bin/ruff" format --check
"$venv/bin/ruff" check
"$venv/bin/mypy"
scripts/dl4j.sh lint
tidy_all
