"""Classifies pictures with a pipeline that it saves and loads again.

    jar=lichen-spark_2.12-all.jar
    spark-submit --jars $jar --py-files $jar examples/spark/classify_pictures.py \\
        examples/digits/digits.onnx examples/digits/seven.png digits-pipeline
"""

import argparse
import math

from dev.lichen.spark import LichenTransformer
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import SQLTransformer
from pyspark.sql import SparkSession

MIB = 1 << 20
BEST_CLASS = "SELECT path, array_position(scores, array_max(scores)) - 1 AS class FROM __THIS__"


def main() -> None:
    parser = argparse.ArgumentParser(description="Classifies pictures.")
    parser.add_argument("model", help="a path on any of Hadoop's file systems, as the others are")
    parser.add_argument("pictures", help="a file, a folder or a pattern")
    parser.add_argument("pipeline", help="a new folder to save the pipeline in")
    arguments = parser.parse_args()

    spark = SparkSession.builder.appName("classify pictures").getOrCreate()
    pictures = spark.read.format("binaryFile").load(arguments.pictures)
    network = LichenTransformer(
        arguments.model, inputCols=["content"], outputCols=["scores"], handleInvalid="skip"
    )
    pipeline = Pipeline(stages=[network, SQLTransformer(statement=BEST_CLASS)])
    pipeline.fit(pictures).save(arguments.pipeline)

    for row in PipelineModel.load(arguments.pipeline).transform(pictures).toLocalIterator():
        print(f"{row['path']}: class {row['class']}")

    use = network.memoryUse(pictures.limit(64))
    print(
        f"Add to memoryOverhead: {math.ceil(use.modelBytes / MIB)} MiB, "
        f"and {math.ceil(use.sessionBytes / MIB)} MiB for each task of an executor"
    )


if __name__ == "__main__":
    main()
