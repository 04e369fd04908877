"""What these tests do not run, and why. Each is known by its text, so it may move between pages."""

import re

TESTED_ELSEWHERE = {
    "docs/images.md": "tests/image/test_tutorial.py follows the page",
}

# These are still compiled, where there is a compiler for them.
BLOCKS = {
    "hdfs://": "it needs a cluster; tests/long/test_spark.py has one",
    "executorCores": "it needs a Spark session, which the tests in java/spark have",
    "BATCH_ROWS": "it is quoted from examples/spark/Recipe.java, as ManualTest.java checks",
    "Assets.": "it needs Android; the tests in java/android simulate that",
    "plane.getBuffer": "it needs Android's camera",
    "Os.setenv": "it needs Android",
    "build.gradle": "it needs Gradle's Android plugin",
    "<repositories>": "it needs a release; tests/release/test_maven.py builds such a project",
    "rapidocr": "tests/compat/test_python_packages.py runs that package in this way",
    "BackendTest": "tests/onnx/test_node_cases.py runs these thousands of cases",
    '"com.example", "Scale"': "tests/python/test_custom_operators.py runs it",
    "lower_swish": "it is a part of the library",
    "mvn package": "tests/java/imagej/test_jar.py builds the template",
    "Sigma Filter...": "tests/java/imagej/test_jar.py runs the template",
}

# In a shell's block, these are left out, and the others run.
COMMANDS = {
    r"cmake -S \. -B build/release": "scripts/test.sh has built the same, and stands in for it",
    r"cmake .*\$NDK": "it needs Android's NDK",
    r"pip install \.": "scripts/install-package.sh has done that",
    r"spark-submit ": "it needs a cluster; tests/long/test_spark.py has one",
}


def is_run(block):
    return block.page not in TESTED_ELSEWHERE and not any(text in block.code for text in BLOCKS)


def is_command_run(command):
    return not any(re.match(pattern, command) for pattern in COMMANDS)
