import re
from pathlib import Path

from ..support import DIGITS, ROOT, output_of

EXAMPLES = ROOT / "examples"
CONSUMERS = Path(__file__).parent / "consumers"
DIGIT = [DIGITS / "digits.onnx", DIGITS / "input.npy"]
# As for a compiler with no vector instructions, which is quicker to build.
PLAIN_KERNELS = "LICHEN_COMPILES_SSE2=OFF"


def needed(binary):
    return set(re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", binary)))


def build(source, folder, *options):
    output_of("cmake", "-G", "Ninja", "-S", source, "-B", folder, *options)
    output_of("cmake", "--build", folder)


def assert_reads_seven(*command, **settings):
    """The command is examples/classify.c."""
    assert output_of(*command, *DIGIT, **settings).strip() == "7"
