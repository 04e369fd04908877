#!/usr/bin/env bash
# Measures which lines of src/ the C and Python tests reach, and fails if that is under 90%.
# Arguments are for pytest, in place of the usual folders. The report is build/coverage/report.txt.
#
# Only lines that this system compiles count, and kernels that its processor lacks count as missed.
source "$(dirname "$0")/common.sh"

folder=build/coverage
if [ $# = 0 ]; then
    set -- tests/{onnx,tflite,dl4j,image,opencl,python,cli}
fi

# The build type is one without flags of its own. GCC's warnings vary with the optimisation.
build_for_tests "$folder" -DCMAKE_BUILD_TYPE=Coverage -DCMAKE_C_FLAGS="--coverage -Og" \
    -DLICHEN_WERROR=OFF
build_package_over "$folder" --config-settings cmake.define.CMAKE_MODULE_LINKER_FLAGS=--coverage
find "$folder" -name '*.gcda' -delete

status=0
run_c_tests "$folder" -E test_soak || status=$?
PYTHONPATH="$PWD/$folder/package" LICHEN_COMMAND="$PWD/$folder/lichen" \
    LICHEN_LIBRARY="$PWD/$folder/liblichen.so" "$venv/bin/pytest" -q "$@" || status=$?

# Threads race on the counters, which makes some counts odd. The report only asks if a line ran.
"$venv/bin/gcovr" "$folder/CMakeFiles" -j "$processors" --filter src/ --merge-lines \
    --merge-mode-functions merge-use-line-min --gcov-ignore-parse-errors all \
    --txt "$folder/report.txt" --print-summary --fail-under-line 90
exit $status
