"""lichen's Spark ML transformer, for PySpark.

This module has the name of the Java package, since that is where PySpark looks for the class of a
saved pipeline's stage.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import JavaMLReadable, JavaMLWritable
from pyspark.ml.wrapper import JavaTransformer
from pyspark.sql import DataFrame

__all__ = ["LichenTransformer", "MemoryUse"]


class MemoryUse(NamedTuple):
    """Native memory: an executor needs the first once, and the second for each of its tasks."""

    modelBytes: int
    sessionBytes: int


def _param(name: str, doc: str, converter: object) -> Param:
    return Param(Params._dummy(), name, doc, converter)


class LichenTransformer(JavaTransformer, JavaMLReadable, JavaMLWritable):  # type: ignore[misc]
    """Scores columns with an ONNX, TensorFlow Lite or Deeplearning4j model.

    `model` is a Hadoop path, and each keyword is one of the parameters below.
    """

    inputCols = _param("inputCols", "the columns that feed the model", TypeConverters.toListString)
    inputNames = _param(
        "inputNames",
        "the input for each column; by default all, in the model's order",
        TypeConverters.toListString,
    )
    outputCols = _param("outputCols", "the columns to add", TypeConverters.toListString)
    outputNames = _param(
        "outputNames",
        "the output or intermediate value for each column; by default the first ones",
        TypeConverters.toListString,
    )
    outputVectors = _param(
        "outputVectors",
        "whether arrays of floats are given as flat ML vectors",
        TypeConverters.toBoolean,
    )
    keepBatchAxis = _param(
        "keepBatchAxis",
        "whether each row runs alone, and its outputs keep all their axes",
        TypeConverters.toBoolean,
    )
    batchSize = _param(
        "batchSize", "the most rows in a run; 0 chooses by their size", TypeConverters.toInt
    )
    handleInvalid = _param(
        "handleInvalid",
        "what becomes of a malformed row: error, skip, or keep with null outputs",
        TypeConverters.toString,
    )
    device = _param(
        "device",
        "where executors run the model: cpu, auto, opencl or opencl:N",
        TypeConverters.toString,
    )
    normalize = _param(
        "normalize",
        "whether the normaliser in a Deeplearning4j file is applied",
        TypeConverters.toBoolean,
    )
    dl4jVersion = _param(
        "dl4jVersion",
        "the release that saved a Deeplearning4j file, if a warning asks for it",
        TypeConverters.toString,
    )
    picturePreset = _param(
        "picturePreset",
        "how pictures become tensors: plain, imagenet or dl4j",
        TypeConverters.toString,
    )
    pictureSize = _param(
        "pictureSize",
        "the width and height, for an input that does not fix them",
        TypeConverters.toListInt,
    )
    pictureScale = _param(
        "pictureScale",
        "what samples of 0 to 255 are multiplied by; 0 leaves it to the preset",
        TypeConverters.toFloat,
    )
    pictureMean = _param(
        "pictureMean",
        "what is then subtracted, for all channels or for each",
        TypeConverters.toListFloat,
    )
    pictureDeviation = _param(
        "pictureDeviation",
        "what the result is divided by, for all channels or for each",
        TypeConverters.toListFloat,
    )
    pictureChannels = _param(
        "pictureChannels",
        "the channels of a picture's tensor: auto, grey, rgb, bgr, rgba or bgra",
        TypeConverters.toString,
    )
    pictureLayout = _param(
        "pictureLayout",
        "whether channels come first or last: auto, nchw or nhwc",
        TypeConverters.toString,
    )

    def __init__(self, model: str | None = None, **params: Any) -> None:
        super().__init__()
        self._java_obj = self._new_java_obj("dev.lichen.spark.LichenTransformer", self.uid)
        self._transfer_params_from_java()
        self.setParams(**params)
        if model is not None:
            self.setModel(model)

    def setParams(self, **params: Any) -> LichenTransformer:
        """Sets parameters by their names."""
        self._set(**params)
        return self

    def setModel(self, path: str) -> LichenTransformer:
        """Reads a model now, with any external weights beside it."""
        self._java_obj.setModel(str(path))
        return self

    def memoryUse(self, sample: DataFrame) -> MemoryUse:
        """Scores a few rows on the driver, as one task would, and tells what that took."""
        self._transfer_params_to_java()
        use = self._java_obj.memoryUse(sample._jdf)
        return MemoryUse(use.modelBytes(), use.sessionBytes())
