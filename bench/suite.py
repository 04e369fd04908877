"""The cases of the suite: where their models are kept, and what they are fed."""

import os
import subprocess
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]
Feeds = dict[str, Tensor]

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("LICHEN_CACHE") or Path.home() / ".cache" / "lichen")
PRETRAINED_RESNET = CACHE / "pretrained" / "resnet50.onnx"
IMAGENET_LABELS = CACHE / "pretrained" / "imagenet_labels.txt"
EXPORTERS = ("dynamo", "torchscript")
VOCABULARY_SIZE = 30522


class Inputs(Protocol):
    def feeds(self, seed: int, batch: int = 1) -> Feeds: ...


@dataclass(frozen=True)
class Pictures:
    """Square pictures, channels first."""

    side: int
    channels: int = 3

    def feeds(self, seed: int, batch: int = 1) -> Feeds:
        random = np.random.default_rng(seed)
        shape = (batch, self.channels, self.side, self.side)
        # Pure noise looks all the same after global pooling, so give each picture its own
        # contrast and tint.
        contrast = random.uniform(0.5, 1.5, (batch, 1, 1, 1))
        tint = random.normal(0, 0.5, (batch, self.channels, 1, 1))
        return {"input": (random.normal(size=shape) * contrast + tint).astype(np.float32)}


@dataclass(frozen=True)
class Sentences:
    """Token inputs. The first sentence fills the length; later ones are shorter and padded."""

    tokens: int

    def feeds(self, seed: int, batch: int = 1) -> Feeds:
        random = np.random.default_rng(seed)
        lengths = np.linspace(self.tokens, 1, batch + 1)[:batch].astype(np.int64)
        mask = (np.arange(self.tokens) < lengths[:, np.newaxis]).astype(np.int64)
        token_ids = random.integers(1, VOCABULARY_SIZE, mask.shape, dtype=np.int64)
        return {"input_ids": token_ids * mask, "attention_mask": mask}


@dataclass(frozen=True)
class Spectrograms:
    """Thirty seconds in 80 mel bands, each band with its own loudness."""

    def feeds(self, seed: int, batch: int = 1) -> Feeds:
        random = np.random.default_rng(seed)
        loudness = random.normal(0, 0.5, (batch, 80, 1))
        return {"input": (random.normal(0, 0.5, (batch, 80, 3000)) + loudness).astype(np.float32)}


class Arithmetic(Enum):
    """It decides how closely two engines can agree."""

    FLOAT = auto()
    # ONNX Runtime's own rewrites move its result by the whole tolerance, so it judges without them.
    DELICATE_FLOAT = auto()
    QUANTISED = auto()
    DEEP_QUANTISED = auto()


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    model: str
    inputs: Inputs
    arithmetic: Arithmetic = Arithmetic.FLOAT

    def path(self, exporter: str) -> Path:
        return CACHE / "suite" / exporter / f"{self.model}.onnx"

    def converted(self, suffix: str) -> Path:
        """Where a peer's own form of the model is kept, which may hold for this input only."""
        return CACHE / "suite" / "converted" / f"{self.name}{suffix}"


CASES = (
    Case("resnet18", "ResNet-18", "resnet18", Pictures(224)),
    Case("resnet50", "ResNet-50", "resnet50", Pictures(224)),
    Case("mobilenet_v2", "MobileNetV2", "mobilenet_v2", Pictures(224)),
    Case("mobilenet_v3", "MobileNetV3-Large", "mobilenet_v3", Pictures(224)),
    Case("efficientnet_b0", "EfficientNet-B0", "efficientnet_b0", Pictures(224)),
    Case("densenet121", "DenseNet-121", "densenet121", Pictures(224)),
    Case("unet", "U-Net, 256x256", "unet", Pictures(256, channels=1)),
    Case("vit_b16", "ViT-B/16", "vit_b16", Pictures(224)),
    Case("minilm_128", "MiniLM-L6, 128 tokens", "minilm", Sentences(128)),
    Case("minilm_16", "MiniLM-L6, 16 tokens", "minilm", Sentences(16)),
    Case("distilbert_128", "DistilBERT, 128 tokens", "distilbert", Sentences(128)),
)

# These show whether the speed carries over to architectures outside the suite.
MORE_CASES = (
    Case("convnext_tiny", "ConvNeXt-Tiny", "convnext_tiny", Pictures(224)),
    Case("swin_t", "Swin-T", "swin_t", Pictures(224)),
    Case("regnet_y_800mf", "RegNetY-800MF", "regnet_y_800mf", Pictures(224)),
    Case("shufflenet_v2", "ShuffleNetV2 x1.0", "shufflenet_v2", Pictures(224)),
    Case("deeplab_v3", "DeepLabV3-MobileNetV3, 320x320", "deeplab_v3", Pictures(320)),
    Case("whisper_encoder", "Whisper-tiny encoder", "whisper_encoder", Spectrograms()),
)


def run_in_export_environment(*arguments: str | Path) -> None:
    """Runs Python in the PyTorch environment, which it sets up."""
    subprocess.run([ROOT / "scripts" / "setup-export.sh"], check=True)
    subprocess.run([CACHE / "export-env" / "bin" / "python", *arguments], cwd=ROOT, check=True)


def export_if_missing(path: Path, *export_arguments: str) -> Path:
    if not path.exists():
        run_in_export_environment("-m", "bench.export", *export_arguments)
    return path


def exported_model(case: Case, exporter: str) -> Path:
    return export_if_missing(case.path(exporter), case.model)
