"""The engines in the race. To add one, subclass Engine and list it in ENGINES.

Each class imports its package when it is constructed, so that a process holds one engine only.
"""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

import numpy as np

from bench import conversions
from bench.agreement import CheckError
from bench.suite import Case, Feeds, Tensor

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
# NumPy's workers would spin in each engine's process, and count as its own.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

MNN_WINOGRAD_HINT = 3


class Engine(ABC):
    title: ClassVar[str]
    package: ClassVar[str]

    @staticmethod
    def convert(case: Case, model: Path) -> Path:
        """Returns the model in a format that the engine reads."""
        return model

    @abstractmethod
    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        """Loads the model at its own precision, with the best settings for such inputs."""

    @abstractmethod
    def run(self, feeds: Feeds) -> Tensor:
        """Returns the model's first output, which the next run may overwrite."""


class Lichen(Engine):
    title = "lichen"
    package = "lichen"

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import lichen

        options = lichen.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = lichen.InferenceSession(str(model), options)

    def run(self, feeds: Feeds) -> Tensor:
        output: Tensor = self.session.run(None, feeds)[0]
        return output


class OnnxRuntime(Engine):
    title = "ONNX Runtime"
    package = "onnxruntime"
    optimises = True

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import onnx
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3  # errors only
        if not self.optimises:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Its default int8 kernels saturate on x86 processors without VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        # With fixed dimensions it folds the shape arithmetic away, as the others do.
        for declared in onnx.load(model, load_external_data=False).graph.input:
            if declared.name not in example:  # old files list their weights as inputs
                continue
            dimensions = declared.type.tensor_type.shape.dim
            for dimension, size in zip(dimensions, example[declared.name].shape, strict=True):
                if dimension.dim_param:
                    options.add_free_dimension_override_by_name(dimension.dim_param, size)
        self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def run(self, feeds: Feeds) -> Tensor:
        output: Tensor = self.session.run(None, feeds)[0]
        return output


class LiteralOnnxRuntime(OnnxRuntime):
    """Runs each node as it stands. It only gives a second opinion, and is not raced."""

    optimises = False


class OpenVino(Engine):
    title = "OpenVINO"
    package = "openvino"

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import openvino

        core = openvino.Core()
        network = core.read_model(model)
        network.reshape({name: list(tensor.shape) for name, tensor in example.items()})
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,  # or it may use fewer threads than the others
        }
        self.request = core.compile_model(network, "CPU", settings).create_infer_request()

    def run(self, feeds: Feeds) -> Tensor:
        output: Tensor = self.request.infer(feeds, share_inputs=True, share_outputs=True)[0]
        return output


class LiteRt(Engine):
    """Its default kernels are XNNPACK's."""

    title = "LiteRT"
    package = "ai-edge-litert"

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self.interpreter = Interpreter(str(model), num_threads=threads)
        self.interpreter.allocate_tensors()
        details = self.interpreter.get_input_details()
        self.inputs = {each["name"]: each["index"] for each in details}
        self.output = self.interpreter.get_output_details()[0]["index"]

    def run(self, feeds: Feeds) -> Tensor:
        for name, tensor in feeds.items():
            self.interpreter.set_tensor(self.inputs[name], tensor)
        self.interpreter.invoke()
        output: Tensor = self.interpreter.get_tensor(self.output)
        return output


class Ncnn(Engine):
    title = "ncnn"
    package = "ncnn"

    @staticmethod
    def convert(case: Case, model: Path) -> Path:
        return conversions.ncnn_model(case)

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import ncnn

        self.ncnn = ncnn
        self.network = ncnn.Net()
        options = self.network.opt
        options.num_threads = threads
        options.use_vulkan_compute = False
        options.use_fp16_storage = options.use_fp16_packed = options.use_fp16_arithmetic = False
        options.use_bf16_storage = options.use_bf16_packed = False
        if self.network.load_param(str(model)) != 0:
            raise CheckError("ncnn: it lacks a layer that pnnx left in the model")
        if self.network.load_model(str(model.with_suffix(".bin"))) != 0:
            raise CheckError("ncnn: it cannot read the weights that pnnx wrote")

    def run(self, feeds: Feeds) -> Tensor:
        # It takes no batch axis and no attention mask, and its tokens have 32 bits.
        tensor = next(iter(feeds.values()))[0]
        if tensor.dtype == np.int64:
            tensor = tensor.astype(np.int32)
        with self.network.create_extractor() as extractor:
            extractor.input("in0", self.ncnn.Mat(tensor))
            status, self.output = extractor.extract("out0")
        if status != 0:
            raise CheckError(f"ncnn: its run failed with status {status}")
        return np.asarray(self.output)[np.newaxis]


class Mnn(Engine):
    title = "MNN"
    package = "mnn"
    winograd_level = 3  # its default, which allows the largest tiles

    @staticmethod
    def convert(case: Case, model: Path) -> Path:
        return conversions.mnn_model(case)

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import MNN

        self.expr = MNN.expr
        settings = {"backend": "CPU", "precision": "high", "numThread": threads}
        self.runtime = MNN.nn.create_runtime_manager((settings,))
        self.runtime.set_hint(MNN_WINOGRAD_HINT, self.winograd_level)
        self.module = MNN.nn.load_module_from_file(
            str(model), list(example), ["output"], runtime_manager=self.runtime, shape_mutable=False
        )

    def variable(self, tensor: Tensor) -> object:
        if tensor.dtype == np.int64:
            return self.expr.const(
                tensor.astype(np.int32), tensor.shape, self.expr.NCHW, self.expr.int
            )
        return self.expr.const(tensor, tensor.shape, self.expr.NCHW, self.expr.float)

    def run(self, feeds: Feeds) -> Tensor:
        (result,) = self.module.forward([self.variable(tensor) for tensor in feeds.values()])
        self.output = self.expr.convert(result, self.expr.NCHW)
        output: Tensor = self.output.read()
        return output


class CarefulMnn(Mnn):
    """Its smallest Winograd tiles are slower, and round far less."""

    winograd_level = 0


# The settings to try if an engine's fastest give a wrong output.
SECOND_TRIES: dict[type[Engine], type[Engine]] = {Mnn: CarefulMnn}

ENGINES: dict[str, type[Engine]] = {
    engine.package: engine for engine in (Lichen, OnnxRuntime, OpenVino, LiteRt, Ncnn, Mnn)
}


def oracle_for(model: Path) -> type[Engine]:
    """The runtime of the model's own format."""
    return LiteRt if model.suffix == ".tflite" else OnnxRuntime
