"""The inner modules of ONNX Runtime that packages import from.

These may be loaded twice, under lichen's name and under ONNX Runtime's, so they define nothing.
"""

from . import _pybind_state, onnxruntime_inference_collection, onnxruntime_pybind11_state

__all__ = ["_pybind_state", "onnxruntime_inference_collection", "onnxruntime_pybind11_state"]
