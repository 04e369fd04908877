"""Exports the suite's models, and a pretrained ResNet-50, to ONNX. Files that exist are kept.

Run it as `python -m bench.export` in the environment that scripts/setup-export.sh makes.
The benchmark and the long tests do so by themselves when they miss a file.
"""

import argparse
from pathlib import Path

import timm
import torch
from torch import nn

from bench import agreement, networks, seeding
from bench.drafts import draft_of
from bench.suite import (
    CASES,
    EXPORTERS,
    IMAGENET_LABELS,
    MORE_CASES,
    PRETRAINED_RESNET,
    Case,
    Sentences,
)

# Cases that differ only in their input share a model.
CASE_OF_MODEL = {case.model: case for case in CASES + MORE_CASES}


def write_onnx(network: nn.Module, case: Case, exporter: str, path: Path) -> None:
    names = list(case.inputs.feeds(seed=0))
    # An example with a batch of one would fix that dimension.
    example = seeding.example_inputs(case, seed=0, batch=2)
    axes = {0: "batch", 1: "sequence"} if isinstance(case.inputs, Sentences) else {0: "batch"}
    if exporter == "dynamo":
        options = {"dynamo": True, "dynamic_shapes": [axes] * len(names), "verbose": False}
    else:
        dynamic_axes = dict.fromkeys([*names, "output"], axes)
        options = {"dynamo": False, "dynamic_axes": dynamic_axes, "opset_version": 17}
    torch.onnx.export(network, example, path, input_names=names, output_names=["output"], **options)


def export(network: nn.Module, case: Case, exporter: str, path: Path) -> None:
    """Moves the model into place after its weights, so that an interrupted export is redone."""
    with draft_of(path) as draft:
        write_onnx(network, case, exporter, draft)
        for weights in draft.parent.glob("*.data"):
            weights.replace(path.with_name(weights.name))
    print(f"wrote {path}", flush=True)


def export_suite_model(case: Case) -> None:
    missing = [exporter for exporter in EXPORTERS if not case.path(exporter).exists()]
    if not missing:
        return
    network = networks.build(case)
    with torch.no_grad():
        first = network(*seeding.example_inputs(case, seed=0, batch=1))
        second = network(*seeding.example_inputs(case, seed=1, batch=1))
    agreement.require_sensitive(case.model, first.numpy(), second.numpy())
    for exporter in missing:
        export(network, case, exporter, case.path(exporter))


def export_pretrained() -> None:
    if not IMAGENET_LABELS.exists():
        imagenet = timm.data.ImageNetInfo()
        labels = [imagenet.index_to_description(index) for index in range(imagenet.num_classes())]
        IMAGENET_LABELS.parent.mkdir(parents=True, exist_ok=True)
        IMAGENET_LABELS.write_text("\n".join(labels) + "\n", encoding="utf-8")
    if not PRETRAINED_RESNET.exists():
        network = timm.create_model("resnet50.a1_in1k", pretrained=True).eval()
        export(network, CASE_OF_MODEL["resnet50"], "dynamo", PRETRAINED_RESNET)


def main() -> None:
    known = [*CASE_OF_MODEL, "pretrained"]
    parser = argparse.ArgumentParser(prog="python -m bench.export", description=__doc__)
    parser.add_argument("model", nargs="?", choices=known, help="default: all of them")
    chosen = parser.parse_args().model
    for model in [chosen] if chosen else known:
        if model == "pretrained":
            export_pretrained()
        else:
            export_suite_model(CASE_OF_MODEL[model])


if __name__ == "__main__":
    main()
