"""All parts by name, in the order of the page."""

from pathlib import Path

from bench import published
from bench.engines import LiteRt, Mnn, Ncnn, OnnxRuntime, OpenVino
from bench.parts.gemm import Gemm
from bench.parts.generation import Generation
from bench.parts.image_files import ImageFiles
from bench.parts.imagej import ImageJ
from bench.parts.images import Images
from bench.parts.java_calls import JavaCalls
from bench.parts.latency import Latency
from bench.parts.opencl import OpenCl
from bench.parts.overhead import Overhead
from bench.parts.part import Part
from bench.parts.scaling import Scaling
from bench.parts.spark import Spark
from bench.parts.startup import Startup
from bench.quantised import INT8_CASES, quantised_model
from bench.results import Settings
from bench.suite import CASES, MORE_CASES, Case, exported_model


def exported(case: Case, settings: Settings) -> Path:
    return exported_model(case, settings.exporter)


def quantised(case: Case, settings: Settings) -> Path:
    return quantised_model(case)


def published_onnx(case: Case, settings: Settings) -> Path:
    return published.published_model(case, "onnx")


def published_tflite(case: Case, settings: Settings) -> Path:
    return published.published_model(case, "tflite")


PARTS: dict[str, Part] = {
    "suite": Latency(CASES, exported, [OnnxRuntime, OpenVino, Ncnn, Mnn]),
    "more": Latency(MORE_CASES, exported, [OnnxRuntime]),
    "onnx": Latency(published.ONNX, published_onnx, [OnnxRuntime]),
    "tflite": Latency(published.TFLITE, published_tflite, [LiteRt]),
    "int8": Latency(INT8_CASES, quantised, [OnnxRuntime, OpenVino]),
    "tflite-int8": Latency(published.QUANTISED_TFLITE, published_tflite, [LiteRt]),
    "gemm": Gemm(),
    "generation": Generation(),
    "startup": Startup(),
    "overhead": Overhead(),
    "scaling": Scaling(),
    "java": JavaCalls(),
    "opencl": OpenCl(),
    "images": Images(),
    "image-files": ImageFiles(),
    "imagej": ImageJ(),
    "spark": Spark(),
}
NEED_PUBLISHED_MODELS = ("onnx", "tflite", "tflite-int8")
