import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
CONSUMERS = Path(__file__).parent / "consumers"
DIGIT = [EXAMPLES / "digits" / "digits.onnx", EXAMPLES / "digits" / "input.npy"]
# As for a compiler with no vector instructions, which is quicker to build.
PLAIN_KERNELS = "LICHEN_COMPILES_SSE2=OFF"


def output_of(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def needed(binary):
    return set(re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", binary)))


def build(source, folder, *options):
    output_of("cmake", "-G", "Ninja", "-S", source, "-B", folder, *options)
    output_of("cmake", "--build", folder)


def assert_reads_seven(*command, **settings):
    """The command is examples/classify.c."""
    assert output_of(*command, *DIGIT, **settings).strip() == "7"
