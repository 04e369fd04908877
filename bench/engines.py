"""The engines in the race. To add one, subclass Engine and list it in ENGINES.

Each class imports its package when it is constructed, so that a process holds one engine only.
"""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from bench.suite import Feeds, Tensor

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"


class Engine(ABC):
    title: ClassVar[str]
    package: ClassVar[str]

    @abstractmethod
    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        """Loads the model in float32 with the engine's best settings for inputs like `example`."""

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

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import onnx
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3  # errors only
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


ENGINES: dict[str, type[Engine]] = {
    engine.package: engine for engine in (Lichen, OnnxRuntime, OpenVino, LiteRt)
}


def oracle_for(model: Path) -> type[Engine]:
    """The runtime of the model's own format."""
    return LiteRt if model.suffix == ".tflite" else OnnxRuntime
