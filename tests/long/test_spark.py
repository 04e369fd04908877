"""Spark as it is deployed: 2.4 on CentOS 6's C library, PySpark, and YARN with HDFS."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer

import lichen
import numpy as np
import onnx
import onnxruntime
import psutil
import pyspark
import pytest
from sklearn.datasets import load_digits

from bench.suite import CACHE, ROOT

BUILT = ROOT / "build" / "spark-clusters"
JAR = BUILT / "spark" / "lichen-spark_2.12-all.jar"
JAVA_8 = CACHE / "java-8"
OLD_LIBRARIES = CACHE / "conda" / "x86_64-conda-linux-gnu" / "sysroot" / "lib64"
SPARK_HOME = Path(pyspark.__file__).parent
DIGITS = ROOT / "examples" / "digits"
PIXELS = (load_digits().data[:1200] / 16).astype(np.float32)
PARTITIONS = 24
PATIENCE = 400
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="module", autouse=True)
def built():
    subprocess.run([ROOT / "tests/long/spark/build.sh"], check=True)


@pytest.fixture
def environment(tmp_path):
    return os.environ | {
        "JAVA_HOME": str(JAVA_8),
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": f"{QUICK_JVM} -Dlichen.cache={tmp_path / 'cache'}",
    }


def class_path(name):
    return (BUILT / f"{name}.classpath").read_text()


def submit(master, *arguments, settings=()):
    options = [f"--conf={each}" for each in ("spark.ui.enabled=false", *settings)]
    files = ["--jars", JAR, "--py-files", JAR]
    return [SPARK_HOME / "bin/spark-submit", "--master", master, *options, *files, *arguments]


def check_against_single_processes(scores):
    feeds = {"image": PIXELS.reshape(-1, 1, 8, 8)}
    model = str(DIGITS / "digits.onnx")
    (ours,) = lichen.InferenceSession(model).run(None, feeds)
    (theirs,) = onnxruntime.InferenceSession(model).run(None, feeds)
    np.testing.assert_allclose(scores, ours, rtol=0, atol=1e-6)
    np.testing.assert_allclose(scores, theirs, rtol=0, atol=1e-5)


def test_the_recipe_runs_on_spark_2_4_and_java_8_under_glibc_2_12(tmp_path, environment):
    # Java finds its home from the running program, which is the loader.
    home = tmp_path / "java"
    (home / "bin").mkdir(parents=True)
    for name in ("jre", "lib"):
        (home / name).symlink_to(JAVA_8 / name)
    loader = shutil.copy(OLD_LIBRARIES / "ld-2.12.so", home / "bin")
    table = np.column_stack([np.arange(len(PIXELS)), PIXELS])
    np.savetxt(tmp_path / "rows.csv", table, "%.9g", ",")

    java = [loader, "--library-path", OLD_LIBRARIES, JAVA_8 / "bin/java"]
    options = [
        "-Dspark.master=local[2]",
        "-Dspark.ui.enabled=false",
        "-cp",
        class_path("spark-2.4"),
    ]
    subprocess.run(
        [*java, *options, "Recipe", DIGITS / "digits.onnx", "rows.csv", "scores"],
        cwd=tmp_path,
        env=environment | {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")},
        check=True,
        timeout=PATIENCE,
    )

    logs = [path.read_text() for path in tmp_path.glob("loaded.*")]
    (log,) = (text for text in logs if re.search("calling init: .*lichen_jni", text))
    assert f"calling init: {OLD_LIBRARIES}/libc.so.6" in log
    parts = sorted((tmp_path / "scores").glob("part-*"))
    scores = np.vstack([np.loadtxt(part, np.float32, delimiter=",") for part in parts])
    np.testing.assert_array_equal(scores[:, 0], np.arange(len(PIXELS)))
    check_against_single_processes(scores[:, 1:])


def test_the_pyspark_example_saves_and_loads_its_pipeline(tmp_path, environment):
    pictures = tmp_path / "pictures"
    pictures.mkdir()
    shutil.copy(DIGITS / "seven.png", pictures)
    (pictures / "notes.txt").write_text("no picture")
    example = ROOT / "examples/spark/classify_pictures.py"
    command = submit("local[2]", example, DIGITS / "digits.onnx", pictures, "pipeline")
    printed = subprocess.check_output(
        command, cwd=tmp_path, env=environment, text=True, timeout=PATIENCE
    )
    assert re.findall(r"(\w+\.\w+): class (\d+)", printed) == [("seven.png", "7")]
    assert re.search(r"Add to memoryOverhead: [1-9]\d* MiB", printed)


def write_data(folder):
    (folder / "rows").mkdir(parents=True)
    model = onnx.load(DIGITS / "digits.onnx")
    onnx.save(model, folder / "digits.onnx", save_as_external_data=True, location="weights")
    for part, ids in enumerate(np.array_split(range(len(PIXELS)), PARTITIONS)):
        lines = (json.dumps({"id": int(i), "pixels": PIXELS[i].tolist()}) for i in ids)
        (folder / "rows" / f"{part}.json").write_text("\n".join(lines))


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@contextmanager
def started(command, folder, environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen(command, cwd=folder, env=environment, **pipes) as process:
        watchdog = Timer(PATIENCE, kill_with_children, [process])
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            kill_with_children(process)


def wait_for(line, process):
    assert f"{line}\n" in iter(process.stdout.readline, ""), f"it ended before it was {line}"


def executors_of(cluster):
    executors = []
    for child in cluster.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith(".YarnCoarseGrainedExecutorBackend") for word in child.cmdline()):
                executors.append(child)
    return executors


def listening_addresses(*processes):
    sockets = (each for process in processes for each in process.net_connections())
    return {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"}


def test_yarn_gives_one_process_s_results_even_when_an_executor_is_killed(tmp_path, environment):
    data, events = tmp_path / "data", tmp_path / "events"
    write_data(data)
    events.mkdir()
    (tmp_path / "conf").mkdir()
    job = ROOT / "tests/long/spark/job.py"
    alone = submit("local[1]", job, data / "digits.onnx", data / "rows", "alone.json")
    subprocess.run(alone, cwd=tmp_path, env=environment, check=True, timeout=PATIENCE)

    inherited = ("JAVA_HOME", "JAVA_TOOL_OPTIONS", "SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME")
    settings = [
        "spark.executor.instances=2",
        "spark.executor.memory=512m",
        "spark.scheduler.minRegisteredResourcesRatio=1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime=200s",
        "spark.locality.wait=0",
        "spark.eventLog.enabled=true",
        f"spark.eventLog.dir={events.as_uri()}",
        f"spark.yarn.jars=local:{SPARK_HOME}/jars/*",
        *(f"spark.executorEnv.{name}={environment[name]}" for name in inherited),
        *(f"spark.yarn.appMasterEnv.{name}={environment[name]}" for name in inherited),
    ]
    arguments = ["hdfs:///data/digits.onnx", "hdfs:///data/rows", "yarn.json", "--again"]
    on_yarn = submit("yarn", job, *arguments, settings=settings)
    hadoop = [JAVA_8 / "bin/java", f"-Djava.io.tmpdir={tmp_path}", "-cp", class_path("hadoop")]
    with started([*hadoop, "MiniCluster", data], tmp_path, environment) as cluster:
        wait_for("ready", cluster)
        assert listening_addresses(cluster) == {"127.0.0.1"}
        client = environment | {"HADOOP_CONF_DIR": str(tmp_path / "conf")}
        with started(on_yarn, tmp_path, client) as driver:
            wait_for("under way", driver)
            victim, survivor = executors_of(cluster)
            assert listening_addresses(driver, victim, survivor) == {"127.0.0.1"}
            logs = [path.read_text() for path in tmp_path.rglob("container_*/stderr")]
            victim.kill()
            assert driver.wait(timeout=PATIENCE) == 0

    # The third container is the application master.
    assert sorted(log.count("Opened onnx model") for log in logs) == [0, 1, 1]
    (event_log,) = events.glob("application_*")
    assert '"Reason":"ExecutorLostFailure"' in event_log.read_text()
    (expected,) = json.loads((tmp_path / "alone.json").read_text())
    assert json.loads((tmp_path / "yarn.json").read_text()) == [expected, expected]
    check_against_single_processes([scores for _, scores in expected])
