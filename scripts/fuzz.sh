#!/usr/bin/env bash
# Runs the fuzzers named, or all of tests/fuzz, under ASan and UBSan. `scripts/setup.sh dist`
# installs Clang, which brings libFuzzer.
#
#   scripts/fuzz.sh SECONDS [NAME...]    each goes on from its corpus in build/fuzz/corpus
#   scripts/fuzz.sh --seeded [NAME...]   CI's short run, which starts afresh and counts no time
#
# A finding is left in build/fuzz/findings, and `build/fuzz/fuzz_NAME FILE` repeats it.
# $LICHEN_FUZZ_OPTIONS has further options for libFuzzer.
source "$(dirname "$0")/common.sh"

folder=build/fuzz
seeds="$folder/seeds"
seeded_inputs=600
seeded_runs=2000

# The tests that damage models by the thousand take long, and would give poor seeds.
make_seeds() {
    echo "Running tests, for the models that they open"
    "$venv/bin/python" -c 'import lichen' 2>/dev/null || scripts/install-package.sh
    rm -rf "$seeds.partial"
    env -u LICHEN_TEST_MODELS LICHEN_SEEDS="$seeds.partial" \
        "$venv/bin/python" -m pytest -q -p tests.fuzz.save_seeds tests/onnx tests/tflite \
        --ignore-glob '*/test_node_cases.py' --ignore-glob '*/test_published.py' \
        -k 'not (changed_bytes or flipped_bytes or hostile or every_truncation)'
    "$venv/bin/python" tests/fuzz/seed_files.py "$seeds.partial"
    mv "$seeds.partial" "$seeds"
}

# Takes a fuzzer's name, and then arguments for it. Addresses are kept the same from run to run
# where the system allows, since they reach hashes, and through those the coverage. With this many
# edges, the entropic schedule would take a third of the time.
run_fuzzer() {
    local launcher=(setarch --addr-no-randomize)
    "${launcher[@]}" true 2>/dev/null || launcher=(env)
    "${launcher[@]}" "$folder/fuzz_$1" -timeout=60 -max_len=16384 -reload=0 -entropic=0 \
        -verbosity=0 -print_funcs=0 -artifact_prefix="$folder/findings/$1/" "${@:2}"
}

# Seeds are named by their hashes, so the first are a fair sample.
run_seeded() {
    local list="$folder/$1.sample"
    find -H "$seeds/$1" -type f | LC_ALL=C sort | sed -n "1,${seeded_inputs}p" | paste -sd, |
        tr -d '\n' >"$list"
    local inputs=()
    if [ -s "$list" ]; then
        inputs=(-seed_inputs="@$list")
    fi
    LICHEN_ISA=avx2 run_fuzzer "$1" "${inputs[@]}" -seed=1 -runs=$seeded_runs \
        ${LICHEN_FUZZ_OPTIONS:-}
}

run_for_seconds() {
    local corpus="$folder/corpus/$1"
    mkdir -p "$corpus"
    if [ -z "$(ls "$corpus/")" ]; then
        run_fuzzer "$1" -merge=1 "$corpus" "$seeds/$1"
    fi
    run_fuzzer "$1" "$corpus" -max_total_time="$2" -print_final_stats=1 ${LICHEN_FUZZ_OPTIONS:-}
}

length="${1:-}"
[[ $length =~ ^([0-9]+|--seeded)$ ]] || fail "give the seconds for each fuzzer, or --seeded"
shift
if [ $# = 0 ]; then
    set -- $(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
fi

configure_for_tests "$folder" -DCMAKE_C_COMPILER=clang-15 -DLICHEN_FUZZ=ON \
    -DLICHEN_SANITIZE=address,undefined -DLICHEN_BUILD_CLI=OFF -DLICHEN_BUILD_COMPAT=OFF
cmake --build "$folder" --target "${@/#/fuzz_}" -- --quiet
[ -d "$seeds" ] || make_seeds

export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-15 UBSAN_OPTIONS=print_stacktrace=1
for name in "$@"; do
    echo "---- $name"
    mkdir -p "$folder"/{seeds,findings}/"$name"
    if [ "$length" = --seeded ]; then
        run_seeded "$name"
    else
        run_for_seconds "$name" "$length"
    fi
done
