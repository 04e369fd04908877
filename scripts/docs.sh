#!/usr/bin/env bash
# Rewrites docs/operators.md from the operator table. `--check` fails if that would change it.
source "$(dirname "$0")/common.sh"

page=docs/operators.md
fresh=build/test/operators.md

configure_for_tests build/test
cmake --build build/test --target operator_manual -- --quiet
build/test/operator_manual >"$fresh"

if [ "${1:-}" = --check ]; then
    diff -u "$page" "$fresh" || fail "$page is stale; run \`make docs\`"
else
    cp "$fresh" "$page"
fi
