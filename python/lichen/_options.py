"""Options for opening a model and for one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from lichen import _native
from lichen._errors import ArgumentError, CancelledError, UnsupportedError
from lichen._operators import Node, Operator


class _MissingEntryError(ArgumentError, RuntimeError):
    """Callers of ONNX Runtime catch RuntimeError to learn that an entry is not set."""


class GraphOptimizationLevel(IntEnum):
    """ORT_DISABLE_ALL runs operators one by one, and every other level fuses them."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(IntEnum):
    """Either way, lichen runs one step at a time and shares each among its threads."""

    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(IntEnum):
    """Whichever is named, lichen chooses the order."""

    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


@dataclass(kw_only=True, slots=True)
class SessionOptions:
    """How to open a model."""

    device: str | None = None
    """One of "cpu", "opencl", "opencl:N" and "auto". With None, the providers decide."""

    intra_op_num_threads: int = 0
    """The threads of a run. 0 takes LICHEN_THREADS, or else the processors that are allowed."""

    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL

    log_severity_level: int = -1
    """3 or more silences the warnings about a model. -1 follows set_default_logger_severity."""

    map_files: bool = True
    """False reads the model's files instead, so that they may be overwritten while it is open."""

    winograd: bool = True
    """False computes 3x3 convolutions directly, which is slower and takes less memory."""

    seed: int = 0
    """Makes random operators repeatable. With 0, they differ each time."""

    normalize: bool = False
    """True applies the normaliser that a Deeplearning4j file holds."""

    stream: bool = False
    """True makes a Deeplearning4j network's recurrent layers go on from the last run."""

    dl4j_version: str | None = None
    """The release of Deeplearning4j that saved the file, such as "1.0.0-beta7"."""

    memory_limit: int = 0
    """The bytes that the model and its runs may allocate. 0 is 7/8 of the machine's memory."""

    inflation_limit: int = 0
    """The bytes that its compressed or sparse parts may inflate to. 0 is the default."""

    expansion_limit: int = 0
    """The nodes, names and attributes that its functions may expand to. 0 is the default."""

    # These tune parts of ONNX Runtime that lichen does not have. They are accepted and ignored.
    inter_op_num_threads: int = 0
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    log_verbosity_level: int = 0
    logid: str = ""
    profile_file_prefix: str = "onnxruntime_profile_"

    # These ask for files that lichen does not write, so opening a model with them warns.
    enable_profiling: bool = False
    optimized_model_filepath: str = ""

    _entries: dict[str, str] = field(default_factory=dict, repr=False)
    _operators: tuple[Operator, ...] = field(default=(), repr=False)

    def register_operator(
        self,
        domain: str,
        name: str,
        kernel: Callable[..., Any],
        shape: Callable[..., Any] | None = None,
        count_parameters: Callable[[Node], int] | None = None,
    ) -> None:
        """Supplies an operator to the sessions that are opened with these options from now on.

        `kernel(node, *arrays)` returns an array, or a tuple of them. `shape(node, *types)` does the
        same with a TensorType for each array; without it, the kernel's results decide. The domain
        "" overrides a standard operator.

        For a Deeplearning4j layer, `name` is its class, and the last array holds its parameters.
        `count_parameters(node)` says how many, and is needed only if there are several such layers.
        """
        optional = [function for function in (shape, count_parameters) if function is not None]
        if not all(map(callable, [kernel, *optional])):
            raise TypeError("an operator's kernel, shape and count_parameters must be functions")
        self._operators += (Operator(domain, name, kernel, shape, count_parameters),)

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Keeps one of ONNX Runtime's settings, which has no effect on lichen."""
        # A copy of these options shares the old dictionary.
        self._entries = {**self._entries, key: value}

    def get_session_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        """Does nothing, since lichen plans for the sizes that each run is given."""

    def add_free_dimension_override_by_denotation(self, denotation: str, size: int) -> None:
        """Does nothing, since lichen plans for the sizes that each run is given."""

    def register_custom_ops_library(self, path: str) -> None:
        raise UnsupportedError(
            f"{path!r} holds operators for ONNX Runtime, which lichen cannot load; "
            "supply them with register_operator"
        )


class RunOptions:
    """Lets another thread stop the runs that were given these options."""

    __slots__ = (
        "_entries",
        "_running",
        "_terminate",
        "log_severity_level",
        "log_verbosity_level",
        "logid",
        "only_execute_path_to_fetches",
    )

    def __init__(self) -> None:
        self._terminate = False
        self._running: set[_native.Session] = set()
        self.log_severity_level = -1
        self.log_verbosity_level = 0
        self.logid = ""
        self.only_execute_path_to_fetches = False
        self._entries: dict[str, str] = {}

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Keeps one of ONNX Runtime's settings, which has no effect on lichen."""
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)

    @property
    def terminate(self) -> bool:
        """While this is true, runs in progress and new ones raise CancelledError."""
        return self._terminate

    @terminate.setter
    def terminate(self, value: bool) -> None:
        self._terminate = bool(value)
        if self._terminate:
            for session in self._running.copy():
                session.stop(self)

    def _run(self, session: _native.Session, feed: dict[str, Any]) -> list[Any]:
        try:
            session.obey(self)
            self._running.add(session)
            if self._terminate:
                raise CancelledError("the run was cancelled, since RunOptions.terminate is set")
            return session.run(feed)
        finally:
            session.obey(None)
            self._running.discard(session)


def _entry(entries: dict[str, str], key: str) -> str:
    if key not in entries:
        raise _MissingEntryError(f"the options have no entry {key!r}")
    return entries[key]
