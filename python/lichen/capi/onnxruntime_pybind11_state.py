"""Where ONNX Runtime defines its exceptions. Each name here catches lichen's for the same cause."""

import lichen
from lichen import *  # noqa: F403

EPFail = lichen.DeviceError
InvalidArgument = lichen.InputError
InvalidGraph = lichen.FormatError
InvalidProtobuf = lichen.FormatError
NoSuchFile = lichen.ModelNotFoundError
NotImplemented = lichen.UnsupportedError

# ONNX Runtime raises these for many causes.
Fail = lichen.Error
RuntimeException = lichen.Error
