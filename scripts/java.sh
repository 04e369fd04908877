#!/usr/bin/env bash
# Builds the Java modules into build/java, round this machine's native library.
#
#   scripts/java.sh [MAVEN'S ARGUMENTS]    by default, `package`: lint, test and make the jars
source "$(dirname "$0")/common.sh"

host="linux-$(uname -m)"
configure_for_tests build/test
cmake --build build/test --target lichen_jni -- --quiet
install -D -p build/test/liblichen_jni.so "build/java/natives/$host/liblichen_jni.so"
maven "${@:-package}"
