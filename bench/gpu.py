"""Races lichen on an OpenCL device against PyTorch on the same NVIDIA GPU, on ResNet-50.

It needs only PyTorch, torchvision, onnx, onnxscript, NumPy and lichen, and no network. Both engines
compute in float32, with TF32 off, and each time runs from a NumPy input to a NumPy output.
"""

import argparse
import copy
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import lichen
import torch
import torchvision
from torch import nn

from bench import seeding
from bench.agreement import CheckError, require_agreement, require_sensitive
from bench.suite import CASES, Tensor

RESNET = next(case for case in CASES if case.name == "resnet50")
WARM_UP_RUNS = 5
TURN_SECONDS = 0.25

Runner = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Heat:
    batch: int
    peer: str
    tunes_cudnn: bool
    memory_formats: tuple[str, ...]


HEATS = (
    Heat(1, "Eager PyTorch", False, ("contiguous_format",)),
    Heat(32, "cuDNN, tuned", True, ("contiguous_format", "channels_last")),
)


def pictures(seed: int, batch: int) -> Tensor:
    return RESNET.inputs.feeds(seed, batch)["input"]


def export(network: nn.Module, path: Path) -> None:
    torch.onnx.export(
        network,
        seeding.example_inputs(RESNET, seed=0, batch=2),
        path,
        input_names=["input"],
        output_names=["output"],
        dynamo=True,
        dynamic_shapes=[{0: "batch"}],
        verbose=False,
    )


def lichen_runner(session: lichen.InferenceSession) -> Runner:
    def run(pixels: Tensor) -> Tensor:
        scores: Tensor = session.run(None, {"input": pixels})[0]
        return scores

    return run


def torch_runner(network: nn.Module, device: str, format_name: str) -> Runner:
    memory_format = getattr(torch, format_name)
    network = copy.deepcopy(network).to(device, memory_format=memory_format)

    def run(pixels: Tensor) -> Tensor:
        with torch.inference_mode():
            given = torch.from_numpy(pixels).to(device).contiguous(memory_format=memory_format)
            scores: Tensor = network(given).cpu().numpy()
        return scores

    return run


def require_right(runners: Mapping[str, Runner], oracle: Runner, batch: int) -> None:
    inputs = [pictures(seed, batch) for seed in range(2)]
    expected = [oracle(pixels) for pixels in inputs]
    require_sensitive(RESNET.name, *expected)
    for name, run in runners.items():
        for pixels, wanted in zip(inputs, expected, strict=True):
            require_agreement(f"{name} at batch {batch}", run(pixels), wanted)


def take_turns(runners: Mapping[str, Runner], batch: int, rounds: int) -> dict[str, list[float]]:
    pixels = pictures(0, batch)
    for run in runners.values():
        for _ in range(WARM_UP_RUNS):
            run(pixels)
    seconds: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, run in runners.items():
            deadline = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < deadline:
                run(pixels)
                seconds[name].append(time.perf_counter() - start)
    return seconds


def milliseconds(seconds: list[float]) -> str:
    return f"{1000 * min(seconds):.2f} ({1000 * median(seconds):.2f})"


def race(heat: Heat, network: nn.Module, ours: Runner, torch_device: str, rounds: int) -> str:
    """Returns a row of the table. The oracle is PyTorch on the CPU."""
    torch.backends.cudnn.benchmark = heat.tunes_cudnn
    peers = {name: torch_runner(network, torch_device, name) for name in heat.memory_formats}
    runners = {"lichen": ours, **peers}
    require_right(runners, torch_runner(network, "cpu", "contiguous_format"), heat.batch)
    seconds = take_turns(runners, heat.batch, rounds)
    best = min(peers, key=lambda name: min(seconds[name]))
    least, middle = (each(seconds[best]) / each(seconds["lichen"]) for each in (min, median))
    cells = [
        str(heat.batch),
        f"{heat.peer}, `{best}`",
        milliseconds(seconds[best]),
        milliseconds(seconds["lichen"]),
        f"{least:.2f}x ({middle:.2f}x)",
    ]
    return f"| {' | '.join(cells)} |"


def conditions(session: lichen.InferenceSession, torch_device: str, rounds: int) -> str:
    ours = next(each for each in lichen.devices() if each.name == session.get_device())
    theirs = torch.cuda.get_device_name(torch_device) if "cuda" in torch_device else torch_device
    return (
        f"lichen {lichen.__version__} on {ours.name}, {ours.product}; PyTorch {torch.__version__} "
        f"with cuDNN {torch.backends.cudnn.version()} on {theirs}; {rounds} rounds. "
        "Times are the least, and in brackets the median."
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    add = parser.add_argument
    add("--device", default="opencl", help="lichen's (default: %(default)s)")
    add("--torch-device", default="cuda", help="PyTorch's (default: %(default)s)")
    add("--rounds", type=int, default=10, help="default: %(default)s")
    add("--model", type=Path, help="where to keep the export, which is reused if it is there")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    network = seeding.seeded(torchvision.models.resnet50, RESNET)
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.model or Path(folder, "resnet50.onnx")
        if not path.exists():
            export(network, path)
        session = lichen.InferenceSession(path, lichen.SessionOptions(device=arguments.device))
        print(conditions(session, arguments.torch_device, arguments.rounds), end="\n\n")
        print("| Batch | Peer | Peer, ms | lichen, ms | lichen's speed |")
        print("| ---: | --- | ---: | ---: | ---: |")
        ours = lichen_runner(session)
        for heat in HEATS:
            print(race(heat, network, ours, arguments.torch_device, arguments.rounds), flush=True)


if __name__ == "__main__":
    try:
        main()
    except (CheckError, lichen.Error) as error:
        sys.exit(f"error: {error}")
