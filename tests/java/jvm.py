"""Compiles and runs Java programs."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "java"
CLIENTS = Path(__file__).parent / "clients"
# The programs are short, so the JVM's start is most of their cost.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def class_path(*entries):
    return os.pathsep.join(map(str, entries))


def output_of(*command, **settings):
    settings = {"timeout": 300, "encoding": "utf-8", "errors": "replace", **settings}
    done = subprocess.run(command, capture_output=True, check=False, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compile_java(sources, libraries, folder):
    """Compiles for Java 8, with warnings as errors, and returns the folder."""
    options = ["--release", "8", "-encoding", "UTF-8", "-Xlint:all,-options,-path", "-Werror"]
    options += [f"-J{option}" for option in QUICK]
    output_of("javac", *options, "-cp", class_path(*libraries), "-d", folder, *sources)
    return folder
