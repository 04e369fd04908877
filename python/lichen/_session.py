"""InferenceSession: a model that any number of threads may run."""

import os
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from lichen import _native
from lichen._descriptions import Declaration, ModelMetadata, NodeArg, Step, read_metadata
from lichen._errors import ArgumentError, FileError, ModelNotFoundError, ModelWarning
from lichen._inputs import convert_input
from lichen._operators import Operator
from lichen._options import GraphOptimizationLevel, RunOptions, SessionOptions
from lichen._pool import Selection, SessionPool
from lichen._providers import Provider, choose_providers

ModelSource: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview

_SEVERITY_ERROR = 3


class InferenceSession:
    """Opens a model from a path or from its bytes.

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
        self._providers = choose_providers(providers, provider_options)
        self._operators = self._options._operators
        self._model = _open_model(path_or_bytes, self._options, self._operators)
        if self._options.log_severity_level < _SEVERITY_ERROR:
            for message in self._model.warnings():
                warnings.warn(message, ModelWarning, stacklevel=2)

        self._inputs = [Declaration.from_native(fields) for fields in self._model.inputs()]
        self._outputs = [Declaration.from_native(fields) for fields in self._model.outputs()]
        self._all_outputs = tuple(output.name for output in self._outputs)
        self._optional_inputs = {
            item.name: None for item in self._inputs if item.kind == "optional"
        }
        convert = partial(convert_input, {item.name: item for item in self._inputs})
        self._pool = SessionPool(partial(_native.Session, self._model, convert=convert))

    def run(
        self,
        output_names: Iterable[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        """Computes the named values, intermediate ones included, or else all of the outputs."""
        feed = self._complete(input_feed)
        loan = self._pool.borrow(self._select(output_names))
        terminations = None if run_options is None else run_options._terminations
        try:
            return loan[1].run(feed) if run_options is None else run_options._run(loan[1], feed)
        finally:
            # A session that was stopped, or is about to be, must not serve someone else's run.
            if run_options is None or run_options._terminations == terminations:
                self._pool.give_back(loan)

    def profile(
        self, output_names: Iterable[str] | None, input_feed: Mapping[str, Any]
    ) -> list[Step]:
        """Runs the model as `run` does, and returns the time that each step took."""
        feed = self._complete(input_feed)
        loan = self._pool.borrow(self._select(output_names))
        try:
            return [Step(*fields) for fields in loan[1].profile(feed)]
        finally:
            self._pool.give_back(loan)

    def held_bytes(self) -> int:
        """The memory allocated for weights and kept between runs, apart from mapped files."""
        return self._model.held_bytes() + self._pool.held_bytes()

    def get_inputs(self) -> list[NodeArg]:
        return [NodeArg(declaration) for declaration in self._inputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        return [NodeArg(Declaration.from_native(fields)) for fields in self._model.default_inputs()]

    def get_outputs(self) -> list[NodeArg]:
        return [NodeArg(declaration) for declaration in self._outputs]

    def get_modelmeta(self) -> ModelMetadata:
        return read_metadata(self._model.metadata())

    def get_providers(self) -> list[str]:
        return self._providers.copy()

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {provider: {} for provider in self._providers}

    def get_session_options(self) -> SessionOptions:
        return self._options

    def _select(self, names: Iterable[str] | None) -> Selection:
        if names is None:
            return ()
        if isinstance(names, str):
            raise TypeError(f"output_names must be a list, such as [{names!r}]")
        selection = tuple(names)
        return () if selection == self._all_outputs else selection

    def _complete(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return {**self._optional_inputs, **feed}
        except TypeError:
            raise TypeError(
                f"input_feed must be a dict from names to arrays, not {type(feed).__name__}"
            ) from None


def _open_model(
    source: ModelSource, options: SessionOptions, operators: tuple[Operator, ...]
) -> _native.Model:
    if not -(2**63) <= options.seed < 2**63:
        raise ArgumentError(f"the seed is {options.seed}; expected one that fits in an int64")
    open_model = partial(
        _native.Model,
        threads=max(options.intra_op_num_threads, 0),
        rewrites=int(options.graph_optimization_level) != GraphOptimizationLevel.ORT_DISABLE_ALL,
        map_files=options.map_files,
        winograd=options.winograd,
        seed=options.seed,
        # The collector cannot see into the model, and a kernel may well refer to its session.
        operators=tuple(
            (operator.domain, operator.name, operator.shape is not None, weakref.proxy(operator))
            for operator in operators
        ),
    )
    if isinstance(source, bytes | bytearray | memoryview):
        return open_model(bytes(source), is_path=False)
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
