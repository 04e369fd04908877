"""Scores ROWS with MODEL into the file RESULTS: once, and with --again a second time, slowly."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.lichen.spark import LichenTransformer
from pyspark.sql import SparkSession

model, rows_path, results = sys.argv[1:4]
# A partition for each file, on any number of cores.
spark = SparkSession.builder.config("spark.sql.files.openCostInBytes", "1g").getOrCreate()
rows = spark.read.json(rows_path, schema="id int, pixels array<float>")
stage = LichenTransformer(model, inputCols=["pixels"], outputCols=["scores"])


def score(table):
    return sorted(stage.transform(table).select("id", "scores").collect())


def is_under_way():
    tracker = spark.sparkContext.statusTracker()
    stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
    return any(each and each.numCompletedTasks >= 2 for each in stages)


runs = [score(rows)]
if "--again" in sys.argv:
    slow_rows = rows.where("reflect('java.lang.Thread', 'sleep', 20L + 0 * id) = 'null'")
    with ThreadPoolExecutor() as pool:
        run = pool.submit(score, slow_rows)
        while not is_under_way() and not run.done():
            time.sleep(0.05)
        print("under way", flush=True)
        runs.append(run.result())
Path(results).write_text(json.dumps(runs))
spark.stop()
