"""The exceptions, each of which is also the built-in one that a caller would expect."""


class Error(Exception):
    """The base of lichen's exceptions."""


class ArgumentError(Error, ValueError):
    """An option or an argument is wrong."""


class FileError(Error, OSError):
    """A file cannot be read."""


class ModelNotFoundError(FileError, FileNotFoundError):
    """There is no file at the model's path."""


class FormatError(Error, ValueError):
    """A file is damaged, invalid, or of another kind."""


class UnsupportedError(Error, NotImplementedError):
    """A valid model needs something that lichen lacks."""


class InputError(Error, ValueError):
    """An input's name, type, shape or content does not fit the model."""


class OutOfMemoryError(Error, MemoryError):
    """The system refused memory."""


class LimitError(Error, ValueError):
    """A documented limit was passed."""


class CancelledError(Error, RuntimeError):
    """`RunOptions.terminate` stopped the run."""


class DeviceError(Error, RuntimeError):
    """The device is missing, or has failed."""


class DeviceWarning(UserWarning):
    """The CPU has taken over from a device that is missing, or has failed."""


class ImageWarning(UserWarning):
    """An image's result is not quite what was asked for, as when its tiles were blended."""


class ModelWarning(UserWarning):
    """Something is odd about a model that can still be run."""


# The keys are lichen_status codes.
_CLASSES: dict[int, type[Error]] = {
    1: ArgumentError,
    2: FileError,
    3: FormatError,
    4: UnsupportedError,
    5: InputError,
    6: OutOfMemoryError,
    7: LimitError,
    8: CancelledError,
    9: DeviceError,
}


def error_for(status: int, message: str) -> Error:
    return _CLASSES.get(status, Error)(message)
