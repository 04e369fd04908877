"""The suite's networks in PyTorch, with seeded weights that behave like trained ones."""

# PyTorch is not installed where mypy runs.
# mypy: allow-subclassing-any

from collections.abc import Callable

import torch
import torchvision
import transformers
from torch import nn

from bench.seeding import seeded
from bench.suite import VOCABULARY_SIZE, Case


def double_convolution(in_channels: int, out_channels: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, 3, padding=1, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(),
        nn.Conv2d(out_channels, out_channels, 3, padding=1, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(),
    )


class UNet(nn.Module):
    """The network of Ronneberger, Fischer and Brox: padded, grey, with 32 to 512 channels."""

    def __init__(self) -> None:
        super().__init__()
        widths = (32, 64, 128, 256)
        self.encoders = nn.ModuleList(map(double_convolution, (1, *widths[:-1]), widths))
        self.bottom = double_convolution(256, 512)
        self.upsamplers = nn.ModuleList(
            nn.ConvTranspose2d(2 * width, width, 2, stride=2) for width in reversed(widths)
        )
        self.decoders = nn.ModuleList(
            double_convolution(2 * width, width) for width in reversed(widths)
        )
        self.head = nn.Conv2d(32, 1, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        skips = []
        for encoder in self.encoders:
            skips.append(encoder(features))
            features = nn.functional.max_pool2d(skips[-1], 2)
        features = self.bottom(features)
        for upsampler, decoder in zip(self.upsamplers, self.decoders, strict=True):
            features = decoder(torch.cat([upsampler(features), skips.pop()], dim=1))
        return self.head(features)


class TextEncoder(nn.Module):
    """Gives a Transformers model the plain tensors in and out that the exporters want."""

    def __init__(self, config: transformers.PretrainedConfig) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_config(config)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def minilm() -> nn.Module:
    config = transformers.BertConfig(
        vocab_size=VOCABULARY_SIZE,
        hidden_size=384,
        num_hidden_layers=6,
        num_attention_heads=12,
        intermediate_size=1536,
    )
    return TextEncoder(config)


def distilbert() -> nn.Module:
    return TextEncoder(transformers.DistilBertConfig(vocab_size=VOCABULARY_SIZE))


class DeepLab(nn.Module):
    """DeepLabV3 on MobileNetV3-Large, giving its scores as a plain tensor."""

    def __init__(self) -> None:
        super().__init__()
        segmentation = torchvision.models.segmentation
        self.model = segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixels)["out"]


class WhisperEncoder(nn.Module):
    """The default configuration is that of Whisper-tiny."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.WhisperModel(transformers.WhisperConfig()).get_encoder()

    def forward(self, spectrogram: torch.Tensor) -> torch.Tensor:
        return self.model(spectrogram).last_hidden_state


ARCHITECTURES: dict[str, Callable[[], nn.Module]] = {
    "resnet18": torchvision.models.resnet18,
    "resnet50": torchvision.models.resnet50,
    "mobilenet_v2": torchvision.models.mobilenet_v2,
    "mobilenet_v3": torchvision.models.mobilenet_v3_large,
    "efficientnet_b0": torchvision.models.efficientnet_b0,
    "densenet121": torchvision.models.densenet121,
    "unet": UNet,
    "vit_b16": torchvision.models.vit_b_16,
    "minilm": minilm,
    "distilbert": distilbert,
    # Its blocks start scaled by 1e-6, which would hide them.
    "convnext_tiny": lambda: torchvision.models.convnext_tiny(layer_scale=0.5),
    "swin_t": torchvision.models.swin_t,
    "regnet_y_800mf": torchvision.models.regnet_y_800mf,
    "shufflenet_v2": torchvision.models.shufflenet_v2_x1_0,
    "deeplab_v3": DeepLab,
    "whisper_encoder": WhisperEncoder,
}


def build(case: Case) -> nn.Module:
    return seeded(ARCHITECTURES[case.model], case)
