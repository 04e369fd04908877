#!/usr/bin/env bash
# Runs the fuzzers named, or all of tests/fuzz, under ASan and UBSan.
#
#   scripts/fuzz.sh SECONDS [NAME...]
#
# Each goes on from its corpus in build/fuzz/corpus, and leaves a finding in build/fuzz/findings.
# $LICHEN_FUZZ_OPTIONS has further options for libFuzzer.
source "$(dirname "$0")/common.sh"

folder=build/fuzz
[[ "${1:-}" =~ ^[0-9]+$ ]] || fail "say for how many seconds each fuzzer is to run"
seconds="$1"
shift
if [ $# = 0 ]; then
    set -- $(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
fi

configure_for_tests "$folder" -DCMAKE_C_COMPILER=clang-15 -DLICHEN_FUZZ=ON \
    -DLICHEN_SANITIZE=address,undefined -DLICHEN_BUILD_CLI=OFF -DLICHEN_BUILD_COMPAT=OFF
cmake --build "$folder" --target "${@/#/fuzz_}" -- --quiet

export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-15 UBSAN_OPTIONS=print_stacktrace=1
for name in "$@"; do
    echo "---- $name"
    mkdir -p "$folder"/{corpus,seeds,findings}/"$name"
    "$folder/fuzz_$name" "$folder"/{corpus,seeds}/"$name" -max_total_time="$seconds" -timeout=60 \
        -max_len=16384 -verbosity=0 -print_final_stats=1 -artifact_prefix="$folder/findings/$name/" \
        ${LICHEN_FUZZ_OPTIONS:-}
done
