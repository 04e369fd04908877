"""Compiles and runs Java programs."""

import os
import platform
import re
import shlex
from functools import partial
from pathlib import Path

from .. import support
from ..support import ROOT

BUILD = ROOT / "build" / "java"
CLIENTS = Path(__file__).parent / "clients"
# It may be another system's, with its emulator before it.
JAVA = shlex.split(os.environ.get("LICHEN_JAVA", "java"))
# The programs are short, so the JVM's start is most of their cost.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]

output_of = partial(support.output_of, timeout=300)


def class_path(*entries):
    return os.pathsep.join(map(str, entries))


def version():
    header = (ROOT / "include" / "lichen.h").read_text()
    return re.search(r'#define LICHEN_VERSION "(.+)"', header)[1]


def is_native_of_host(entry):
    return entry.endswith(f"/linux-{platform.machine()}/liblichen_jni.so")


def compile_java(sources, libraries, folder):
    """Compiles for Java 8, with warnings as errors, and returns the folder."""
    options = ["--release", "8", "-encoding", "UTF-8", "-Xlint:all,-options,-path", "-Werror"]
    options += [f"-J{option}" for option in QUICK]
    output_of("javac", *options, "-cp", class_path(*libraries), "-d", folder, *sources)
    return folder
