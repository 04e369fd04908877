#!/usr/bin/env bash
# Builds and runs the C and Python tests, or only those whose names contain the argument.
source "$(dirname "$0")/common.sh"

# pytest ignores case, and the C tests have names in lower case.
pattern="${1:-}"
pattern="${pattern,,}"
pytest_found_none=5

build_for_tests build/test
c_test_count="$(cd build/test && ctest --show-only -R "$pattern" | sed -n 's/^Total Tests: //p')"
if [ "$c_test_count" != 0 ]; then
    run_c_tests build/test -R "$pattern"
fi

scripts/install-package.sh
export LICHEN_COMMAND="$PWD/build/test/lichen" LICHEN_LIBRARY="$PWD/build/test/liblichen.so"
status=0
"$venv/bin/pytest" tests --ignore tests/long -q -ra -k "$pattern" || status=$?
if [ $status = $pytest_found_none ] && [ -n "$pattern" ] && [ "$c_test_count" != 0 ]; then
    status=0
fi
exit $status
