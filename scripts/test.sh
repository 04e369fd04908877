#!/usr/bin/env bash
# Builds and runs the C, Java and Python tests, or only those whose names contain the argument.
source "$(dirname "$0")/common.sh"

# pytest ignores case, and the C tests have names in lower case.
pattern="${1:-}"
pattern="${pattern,,}"
pytest_found_none=5
has_matched=false

build_for_tests build/test
c_test_count="$(cd build/test && ctest --show-only -R "$pattern" | sed -n 's/^Total Tests: //p')"
if [ "$c_test_count" != 0 ]; then
    run_c_tests build/test -R "$pattern"
    has_matched=true
fi

scripts/install-package.sh
export LICHEN_COMMAND="$PWD/build/test/lichen" LICHEN_LIBRARY="$PWD/build/test/liblichen.so"

# Maven is slow to start, so it runs only if a test that matches needs it.
if [ -z "$pattern" ]; then
    scripts/java.sh
elif [[ $pattern =~ ^[a-z0-9_]+$ ]] && grep -rqsiE "(class|void) \w*$pattern" java/*/src/test; then
    scripts/java.sh package -Dsurefire.failIfNoSpecifiedTests=false \
        -Dtest="%regex[(?i).*/[^/]*$pattern[^/]*.class],%regex[.*#(?i).*$pattern.*]"
    has_matched=true
elif "$venv/bin/pytest" tests/java tests/abi tests/docs --collect-only -k "$pattern" >/dev/null; then
    scripts/java.sh package -DskipTests
fi

status=0
"$venv/bin/pytest" tests --ignore tests/long -q -ra -k "$pattern" || status=$?
if [ $status = $pytest_found_none ] && [ -n "$pattern" ] && $has_matched; then
    status=0
fi
exit $status
