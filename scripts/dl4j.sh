#!/usr/bin/env bash
# Compiles and runs the generator of tests/dl4j/fixtures, with DL4J from Maven Central.
#
#   lint                      compile it against the newest release, with warnings as errors
#   fixtures [RELEASE [TEXT]] save the cases whose names contain TEXT (x86-64 Linux only)
source "$(dirname "$0")/common.sh"

generator=tests/dl4j/generator
releases=(0.9.1 1.0.0-beta 1.0.0-beta2 1.0.0-beta4 1.0.0-beta6 1.0.0-beta7 1.0.0-M1.1 1.0.0-M2.1)
newest="${releases[-1]}"

# Prints the class path of a release. Maven runs only when the pom or its options have changed.
class_path() {
    local key file
    key="$(cat "$generator/pom.xml" - <<<"$*" | sha256sum | cut -c 1-16)"
    file="$HOME/.m2/lichen/$key.txt"
    if [ ! -s "$file" ]; then
        mvn --batch-mode --quiet --file "$generator/pom.xml" dependency:build-classpath \
            -Dmdep.outputFile="$file" -Ddl4j.version="$1" "${@:2}" >&2 || return
    fi
    cat "$file"
}

# Prints the sources that a release can compile: those of its own folder and of the older ones.
sources() {
    local release
    ls "$generator"/harness/*.java
    for release in "${releases[@]}"; do
        if [ -d "$generator/since-$release" ]; then
            ls "$generator/since-$release"/*.java
        fi
        if [ "$release" = "$1" ]; then
            return
        fi
    done
    fail "name one of these releases: ${releases[*]}"
}

# Takes a release, its class path, and any options for javac.
compile() {
    rm -rf "build/dl4j/$1"
    sources "$1" | xargs javac -proc:none -d "build/dl4j/$1" -classpath "$2" "${@:3}"
}

save_fixtures() {
    local release="$1" text="${2:-}" profiles=natives jars classes
    echo "DL4J $release"
    if [ "$release" = "$newest" ]; then
        profiles+=,pictures,picture-natives
    fi
    jars="$(class_path "$release" "-P$profiles")"
    compile "$release" "$jars" -nowarn
    classes="$(sources "$release" | sed -n 's|.*/\(.*Cases\)\.java|\1|p')"
    if [ -z "$text" ]; then
        rm -rf "tests/dl4j/fixtures/$release"
    fi
    # One thread, so that sums are taken in one order.
    OMP_NUM_THREADS=1 java -classpath "build/dl4j/$release:$jars" -Ddl4j.version="$release" \
        -Dorg.slf4j.simpleLogger.defaultLogLevel=error -XX:TieredStopAtLevel=1 \
        --add-opens=java.base/java.{lang,nio,util}=ALL-UNNAMED \
        Generator "tests/dl4j/fixtures/$release" "$text" $classes
}

case "${1:-}" in
lint)
    jars="$(class_path "$newest" -Ppictures)"
    # "path" is about the manifests of the jars, which name others that are not there.
    compile "$newest" "$jars" -Xlint:all,-path -Werror
    ;;
fixtures)
    for release in ${2:-${releases[@]}}; do
        save_fixtures "$release" "${3:-}"
    done
    ;;
*)
    fail "name a job: lint or fixtures"
    ;;
esac
