"""lichen as an ONNX backend, for ONNX's test runner. This module needs the package `onnx`.

globals().update(onnx.backend.test.BackendTest(lichen.backend, __name__).test_cases)
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from lichen import ArgumentError, InferenceSession, InputError, SessionOptions

__all__ = [
    "Backend",
    "BackendRep",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]


class BackendRep(base.BackendRep):
    """A model that is ready to run."""

    def __init__(self, session: InferenceSession) -> None:
        self.session = session
        self._input_names = [declared.name for declared in session.get_inputs()]
        output_names = [declared.name for declared in session.get_outputs()]
        self._outputs = base.namedtupledict("Outputs", output_names)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a dict, a list in the model's order, or one array.

        The result can be indexed by position and by name.
        """
        return self._outputs(*self.session.run(None, _name_inputs(self._input_names, inputs)))


class Backend(base.Backend):
    """Ignores keyword arguments that it has no use for, such as the runner's tolerances."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """True for any model, so that a test of one that cannot run fails, and is not skipped."""
        return cls.supports_device(device)

    @classmethod
    def prepare(
        cls,
        model: onnx.ModelProto,
        device: str = "CPU",
        *,
        options: SessionOptions | None = None,
        **kwargs: Any,
    ) -> BackendRep:
        if not cls.supports_device(device):
            raise ArgumentError(f"the device is {device!r}; expected 'CPU'")
        return BackendRep(InferenceSession(model.SerializeToString(), options))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """`opset_version` is that of the node's domain, and by default the newest."""
        feed = _name_inputs([name for name in node.input if name], inputs)
        graph = helper.make_graph(
            [node],
            node.op_type,
            [helper.make_value_info(name, _type_of(value)) for name, value in feed.items()],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        opsets = {"": onnx.defs.onnx_opset_version()}
        opsets[node.domain] = kwargs.get("opset_version", _newest_opset(node.domain))
        imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
        return cls.run_model(
            helper.make_model(graph, opset_imports=imports), feed, device, **kwargs
        )


def _name_inputs(names: list[str], inputs: Any) -> dict[str, Any]:
    if isinstance(inputs, Mapping):
        return dict(inputs)
    values = inputs if isinstance(inputs, list | tuple) else [inputs]
    if len(values) != len(names):
        raise InputError(f"found {len(values)} inputs, but expected {len(names)}: {names}")
    return dict(zip(names, values, strict=True))


def _type_of(value: Any) -> onnx.TypeProto:
    """As much as it takes to convert the value. An array says its own element type."""
    tensor = helper.make_tensor_type_proto(onnx.TensorProto.UNDEFINED, None)
    if value is None:
        return helper.make_optional_type_proto(tensor)
    if isinstance(value, Mapping):
        key = helper.np_dtype_to_tensor_dtype(np.asarray(list(value)).dtype)
        is_text = any(isinstance(item, str | bytes) for item in value.values())
        item = onnx.TensorProto.STRING if is_text else onnx.TensorProto.FLOAT
        return helper.make_map_type_proto(key, helper.make_tensor_type_proto(item, []))
    is_sequence = isinstance(value, list) and all(isinstance(item, np.ndarray) for item in value)
    return helper.make_sequence_type_proto(tensor) if is_sequence else tensor


def _newest_opset(domain: str) -> int:
    if domain in ("", "ai.onnx"):
        return onnx.defs.onnx_opset_version()
    return onnx.defs.onnx_ml_opset_version() if domain == "ai.onnx.ml" else 1


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_node = Backend.run_node
supports_device = Backend.supports_device
run_model = Backend.run_model
