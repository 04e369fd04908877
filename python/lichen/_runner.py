"""Runs one way through a model: the usual one, or a signature."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from lichen import _native
from lichen._binding import IOBinding, OrtValue
from lichen._descriptions import Declaration, NodeArg, Step
from lichen._inputs import convert_input
from lichen._operators import Operator
from lichen._options import RunOptions
from lichen._pool import Feed, Selection, Sessions

if TYPE_CHECKING:
    from lichen._native import _Signature


class Runner:
    """What InferenceSession and SignatureRunner have in common."""

    def __init__(
        self,
        sessions: Sessions,
        signature: "_Signature[str | None]",
        operators: tuple[Operator, ...],
    ) -> None:
        name, inputs, outputs = signature
        self._sessions = sessions
        self._operators = operators  # The model refers to them only weakly.
        self._inputs = [Declaration.from_native(fields) for fields in inputs]
        self._outputs = [Declaration.from_native(fields) for fields in outputs]
        self._all_outputs = tuple(output.name for output in self._outputs)
        self._optional_inputs = {
            item.name: None for item in self._inputs if item.kind == "optional"
        }
        by_alias = {item.alias: item for item in self._inputs if item.alias}
        by_name = {item.name: item for item in self._inputs}
        self._everything = Selection(name, (), partial(convert_input, by_alias | by_name))

    def run(
        self,
        output_names: Iterable[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        """Computes the named values, intermediate ones included, or else all of the outputs."""
        selection = self._everything if output_names is None else self._select(output_names)
        action = _native.Session.run if run_options is None else run_options._run
        return self._sessions.use(selection, action, self._complete(input_feed))

    def run_with_ort_values(
        self,
        output_names: Iterable[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        """The same as `run`, for outputs that are tensors."""
        outputs = self.run(output_names, input_dict_ort_values, run_options)
        return [OrtValue(output) for output in outputs]

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        iobinding._run(self, run_options)

    def profile(
        self, output_names: Iterable[str] | None, input_feed: Mapping[str, Any]
    ) -> list[Step]:
        """Runs the model as `run` does, and returns the time that each step took."""
        selection = self._everything if output_names is None else self._select(output_names)
        steps = self._sessions.use(selection, _native.Session.profile, self._complete(input_feed))
        return [Step(*fields) for fields in steps]

    def get_inputs(self) -> list[NodeArg]:
        return [NodeArg(declaration) for declaration in self._inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [NodeArg(declaration) for declaration in self._outputs]

    def _select(self, names: Iterable[str]) -> Selection:
        if isinstance(names, str):
            raise TypeError(f"output_names must be a list, such as [{names!r}]")
        outputs = tuple(names)
        everything = self._everything
        if outputs == self._all_outputs:
            return everything
        return Selection(everything.signature, outputs, everything.convert)

    def _complete(self, feed: Mapping[str, Any]) -> Feed:
        try:
            return {**self._optional_inputs, **feed}
        except TypeError:
            raise TypeError(
                f"input_feed must be a dict from names to arrays, not {type(feed).__name__}"
            ) from None


class SignatureRunner(Runner):
    """One of a model's signatures. It shares the weights and the state of its session."""

    def __call__(self, /, **inputs: Any) -> dict[str, Any]:
        """Runs the signature, and returns its outputs by name."""
        outputs = self._sessions.use(self._everything, _native.Session.run, inputs)
        return dict(zip(self._all_outputs, outputs, strict=True))
