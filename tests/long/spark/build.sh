#!/usr/bin/env bash
# Builds what tests/long/test_spark.py runs into build/spark-clusters: the jars, round the library
# for glibc 2.12, and a class path each for the recipe on Spark 2.4 and for Hadoop's mini cluster.
source "$(dirname "$0")/../../../scripts/common.sh"
source scripts/targets.sh

folder="$PWD/build/spark-clusters"

# Takes a profile of the pom, a source file, and what else its class path holds.
compile() {
    local classes="$folder/$1" list="$folder/$1.classpath"
    mvn --batch-mode --no-transfer-progress --quiet --file tests/long/spark/pom.xml \
        --activate-profiles "$1" -Dmdep.outputFile="$list" \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath
    printf ':%s' "$classes" "${@:3}" >>"$list"
    mkdir -p "$classes"
    javac --release 8 -proc:none -Xlint:all,-options,-path,-classfile -Werror -cp "$(cat "$list")" \
        -d "$classes" "$2"
}

cmake -S . -B "$folder/native" -G Ninja --no-warn-unused-cli -DLICHEN_BUILD_CLI=OFF \
    -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/glibc-2.12.cmake" -DCMAKE_SYSROOT="$sysroot" \
    -DLICHEN_JDK="$(find_jdk)" -DLICHEN_WERROR=ON >/dev/null
cmake --build "$folder/native" --target lichen_jni -- --quiet
install -D -p "$folder/native/liblichen_jni.so" "$folder/natives/linux-x86_64/liblichen_jni.so"
maven --projects spark --also-make -Dlichen.build="$folder" \
    -Dmaven.test.skip package

compile spark-2.4 examples/spark/Recipe.java "$folder/core/lichen.jar"
compile hadoop tests/long/spark/MiniCluster.java
