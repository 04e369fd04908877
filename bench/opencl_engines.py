"""The engines that race on an OpenCL device: the one that lichen takes for "opencl"."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from bench import clblast, conversions
from bench.agreement import CheckError
from bench.engines import Engine, Lichen
from bench.suite import Case, Feeds, Tensor

if TYPE_CHECKING:
    import lichen


def chosen_device() -> "lichen.Device | None":
    import lichen

    return next(iter(lichen.devices()[1:]), None)


def required_device() -> "lichen.Device":
    device = chosen_device()
    if device is None:
        raise CheckError("there is no OpenCL device; `lichen devices` says why")
    return device


class OpenClLichen(Lichen):
    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import lichen

        options = lichen.SessionOptions(device="opencl", intra_op_num_threads=threads)
        self.session = lichen.InferenceSession(str(model), options)


class ClBlast(Engine):
    """Takes a model that is one product with a square matrix."""

    title = "CLBlast"
    package = "libclblast1"

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        import onnx

        (weights,) = onnx.load(model).graph.initializer
        self.product = clblast.Product(
            required_device().product, onnx.numpy_helper.to_array(weights)
        )

    def run(self, feeds: Feeds) -> Tensor:
        return self.product.multiply(feeds["input"])


class OpenCv(Engine):
    title = "OpenCV DNN"
    package = "opencv-python-headless"

    @staticmethod
    def convert(case: Case, model: Path) -> Path:
        return conversions.simplified_model(case)

    def __init__(self, model: Path, threads: int, example: Feeds) -> None:
        device = required_device()
        os.environ["OPENCV_OPENCL_DEVICE"] = f":ALL:{device.product}"
        os.environ["OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES"] = "1"
        import cv2

        if not cv2.ocl.useOpenCL() or cv2.ocl.Device.getDefault().name().strip() != device.product:
            raise CheckError("OpenCV DNN: it does not take the device")
        cv2.setNumThreads(threads)
        try:
            self.network = cv2.dnn.readNetFromONNX(str(model))
            self.network.setPreferableBackend(cv2.dnn.DNN_BACKEND_OPENCV)
            self.network.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
            self.run(example)
        except cv2.error as error:
            raise CheckError(f"OpenCV DNN: {error.err}") from None
        if "OCV/CPU" in self.network.dump():
            raise CheckError("OpenCV DNN: it falls back to its CPU code")

    def run(self, feeds: Feeds) -> Tensor:
        for name, tensor in feeds.items():
            self.network.setInput(tensor, name)
        output: Tensor = self.network.forward()
        return output
