"""InferenceSession: a model that any number of threads may run."""

import copy
import os
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from lichen import _native
from lichen._descriptions import Declaration, ModelMetadata, NodeArg, read_metadata
from lichen._errors import ArgumentError, FileError, InputError, ModelNotFoundError, ModelWarning
from lichen._operators import Operator
from lichen._options import GraphOptimizationLevel, SessionOptions
from lichen._placement import Placement, WatchedSessions
from lichen._pool import SessionPool, Sessions
from lichen._process import Defaults, shows_warnings
from lichen._providers import DeviceRequest, Provider, providers_of, request_for
from lichen._runner import Runner, SignatureRunner
from lichen._stateful import StatefulSession

ModelSource: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview


class InferenceSession(Runner):
    """Opens an ONNX, TensorFlow Lite or Deeplearning4j model from a path or from its bytes.

    Further keyword arguments, which tune ONNX Runtime's internals, are ignored.
    """

    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        **kwargs: Any,
    ) -> None:
        self._options = sess_options or SessionOptions()
        device = self._options.device
        request = (
            request_for(providers, provider_options) if device is None else DeviceRequest(device)
        )
        operators = self._options._operators
        if isinstance(path_or_bytes, bytearray | memoryview):
            path_or_bytes = bytes(path_or_bytes)
        self._model = _open_model(path_or_bytes, self._options, request, operators)
        self._source = (
            path_or_bytes if isinstance(path_or_bytes, bytes) else os.path.abspath(path_or_bytes)
        )
        self._request = request
        self._moved: tuple[tuple[int | None, str | None], _native.Model] | None = None
        if shows_warnings(self._options.log_severity_level):
            for message in _unmet_wishes(self._options):
                warnings.warn(message, stacklevel=2)
            for message in self._model.warnings():
                warnings.warn(message, ModelWarning, stacklevel=2)

        self._placement = Placement(self._model)
        if request.falls_back and self._placement.note is not None:
            self._placement.warn(stacklevel=2)

        sessions: Sessions = (StatefulSession if self.has_state() else SessionPool)(self._model)
        if self._placement.device != "cpu":
            sessions = WatchedSessions(sessions, self._placement)
        super().__init__(sessions, (None, self._model.inputs(), self._model.outputs()), operators)

    def has_state(self) -> bool:
        """Whether a run goes on from where the last one ended. Such runs take turns."""
        return self._model.variable_count() > 0

    def reset_state(self) -> None:
        """Puts the model's state, if it has any, back to what it was before the first run."""
        self._sessions.reset_state()

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The sorted names of each signature's "inputs" and "outputs", by the signature's name."""
        return {
            name: {
                "inputs": sorted(Declaration.from_native(fields).name for fields in inputs),
                "outputs": sorted(Declaration.from_native(fields).name for fields in outputs),
            }
            for name, inputs, outputs in self._model.signatures()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """The named signature. Without a name, the model must not have several."""
        signatures = self._model.signatures()
        if signature_key is None and len(signatures) <= 1:
            usual = (None, self._model.inputs(), self._model.outputs())
            return SignatureRunner(self._sessions, usual, self._operators)
        for signature in signatures:
            if signature[0] == signature_key:
                return SignatureRunner(self._sessions, signature, self._operators)
        names = ", ".join(repr(name) for name, _, _ in signatures)
        if signature_key is None:
            raise InputError(f"the model has several signatures; name one of {names}")
        choices = f"expected {names}" if names else "it has none"
        raise InputError(f"the model has no signature named {signature_key!r}; {choices}")

    def held_bytes(self) -> int:
        """The memory allocated for weights and kept between runs, apart from mapped files."""
        return self._model.held_bytes() + self._sessions.held_bytes()

    def get_overridable_initializers(self) -> list[NodeArg]:
        return [NodeArg(Declaration.from_native(fields)) for fields in self._model.default_inputs()]

    def get_modelmeta(self) -> ModelMetadata:
        return read_metadata(self._model.format(), self._model.metadata())

    def get_device(self) -> str:
        """Where the model runs now: "cpu", or a name such as "opencl:0"."""
        return self._placement.device

    def get_device_note(self) -> str | None:
        """Why the model runs on the CPU, if another device was preferred."""
        return self._placement.note

    def get_providers(self) -> list[str]:
        return list(self.get_provider_options())

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return providers_of(self._placement.device)

    def set_providers(
        self,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        """Opens the model again, with other providers. No run may be in progress."""
        InferenceSession.__init__(self, self._source, self._options, providers, provider_options)

    def disable_fallback(self) -> None:
        """Does nothing: the providers alone decide whether the CPU may take over."""

    def enable_fallback(self) -> None:
        """Does nothing: the providers alone decide whether the CPU may take over."""

    def end_profiling(self) -> str:
        """The name of the profile's file, which is empty since none is written. See `profile`."""
        return ""

    def get_session_options(self) -> SessionOptions:
        return self._options

    def _model_on(self, threads: int | None, device: str | None) -> _native.Model:
        """The model with other threads or another device, for which it is opened once more."""
        is_there = device == self.get_device() or (
            device == self._request.name and self.get_device() != "cpu"
        )
        has_them = not threads or threads == self._options.intra_op_num_threads
        wanted = (None if has_them else threads, None if is_there else device)
        if wanted == (None, None):
            return self._model
        moved = self._moved
        if moved is None or moved[0] != wanted:
            options = copy.copy(self._options)
            options.intra_op_num_threads = threads or options.intra_op_num_threads
            request = DeviceRequest(device) if device else self._request
            moved = wanted, _open_model(self._source, options, request, self._operators)
            self._moved = moved
        return moved[1]


def _unmet_wishes(options: SessionOptions) -> Iterator[str]:
    if options.enable_profiling:
        yield "enable_profiling writes no file in lichen; call the session's profile() instead"
    if options.optimized_model_filepath:
        yield "optimized_model_filepath is not written, since lichen optimises as it plans a run"


def _open_model(
    source: str | os.PathLike[str] | bytes,
    options: SessionOptions,
    request: DeviceRequest,
    operators: tuple[Operator, ...],
) -> _native.Model:
    seed = options.seed or Defaults.seed
    if not -(2**63) <= seed < 2**63:
        raise ArgumentError(f"the seed is {seed}; expected one that fits in an int64")
    open_model = partial(
        _native.Model,
        threads=max(options.intra_op_num_threads, 0),
        rewrites=int(options.graph_optimization_level) != GraphOptimizationLevel.ORT_DISABLE_ALL,
        map_files=options.map_files,
        winograd=options.winograd,
        seed=seed,
        normalize=options.normalize,
        stream=options.stream,
        dl4j_version=options.dl4j_version,
        memory_limit=options.memory_limit,
        inflation_limit=options.inflation_limit,
        expansion_limit=options.expansion_limit,
        device=request.name,
        falls_back=request.falls_back,
        # The collector cannot see into the model, and a kernel may well refer to its session.
        operators=tuple(
            (
                operator.domain,
                operator.name,
                operator.shape is not None,
                operator.count_parameters is not None,
                weakref.proxy(operator),
            )
            for operator in operators
        ),
    )
    if isinstance(source, bytes):
        return open_model(source, is_path=False)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a model's path or its bytes, not {type(source).__name__}")
    path = os.fsencode(source)
    if b"\0" in path:
        raise ArgumentError("the model's path holds a null character")
    try:
        return open_model(path, is_path=True)
    except FileError as error:
        if os.path.exists(path):
            raise
        raise ModelNotFoundError(str(error)) from None
