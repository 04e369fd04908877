#!/usr/bin/env bash
# Installs the Python package into build/venv, compiling only what has changed.
source "$(dirname "$0")/common.sh"

"$venv/bin/pip" install --quiet --disable-pip-version-check --no-build-isolation --no-deps \
    --config-settings build-dir=build/python --config-settings cmake.define.LICHEN_WERROR=ON .
