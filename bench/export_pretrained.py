"""Exports one pretrained transformer: `python -m bench.export_pretrained NAME PATH`.

It runs in the environment that scripts/setup-export.sh makes, when a model is missing.
"""

# PyTorch is not installed where mypy runs.
# mypy: allow-subclassing-any

import sys
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from bench.drafts import draft_of


class CachedDecoder(nn.Module):
    """Takes and gives the key-value cache as plain tensors: a key and a value for each layer."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    @staticmethod
    def as_cache(tensors: list[Tensor]) -> transformers.DynamicCache:
        cache = transformers.DynamicCache()
        for layer, (key, value) in enumerate(zip(tensors[::2], tensors[1::2], strict=True)):
            cache.update(key, value, layer)
        return cache

    @staticmethod
    def as_tensors(cache: transformers.DynamicCache) -> list[Tensor]:
        return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


class TextDecoder(CachedDecoder):
    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, past: list[Tensor]
    ) -> tuple[Tensor, ...]:
        cache = self.as_cache(past)
        result = self.network(input_ids, attention_mask=attention_mask, past_key_values=cache)
        return result.logits, *self.as_tensors(cache)


class SpeechDecoder(CachedDecoder):
    def forward(self, input_ids: Tensor, encoded: Tensor, past: list[Tensor]) -> tuple[Tensor, ...]:
        cache = self.as_cache(past)
        both = transformers.EncoderDecoderCache(cache, transformers.DynamicCache())
        result = self.network(
            decoder_input_ids=input_ids, encoder_outputs=(encoded,), past_key_values=both
        )
        return result.logits, *self.as_tensors(cache)


class Fields(nn.Module):
    """Gives some fields of a network's result."""

    def __init__(self, network: nn.Module, *names: str) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        result = self.network(*inputs)
        return tuple(result[name] for name in self.names)


def cache_names(prefix: str, layers: int) -> list[str]:
    return [f"{prefix}.{layer}.{part}" for layer in range(layers) for part in ("key", "value")]


def export_decoder(
    decoder: CachedDecoder,
    path: Path,
    context: tuple[str, Tensor, list[int]],
    layers: int,
    heads: int,
) -> None:
    """`context` is the name, an example and the free axes of the input after the tokens."""
    name, example, axes = context
    past = [torch.randn(2, heads, 5, 64) for _ in range(2 * layers)]
    free = torch.export.Dim.DYNAMIC
    torch.onnx.export(
        decoder.eval(),
        (torch.ones(2, 3, dtype=torch.int64), example, past),
        path,
        input_names=["input_ids", name, *cache_names("past", layers)],
        output_names=["logits", *cache_names("present", layers)],
        dynamic_shapes=[
            {0: free, 1: free},
            dict.fromkeys(axes, free),
            [{0: free, 2: free}] * len(past),
        ],
        external_data=False,
        verbose=False,
    )


def trace(
    fields: Fields, path: Path, inputs: dict[str, Tensor], free_axes: dict[str, dict[int, str]]
) -> None:
    torch.onnx.export(
        fields.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=list(fields.names),
        dynamic_axes=free_axes,
        opset_version=17,
        dynamo=False,
    )


def distilgpt2(path: Path) -> None:
    network = transformers.GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    mask = ("attention_mask", torch.ones(2, 8, dtype=torch.int64), [0, 1])
    export_decoder(TextDecoder(network), path, mask, network.config.n_layer, network.config.n_head)


def load_whisper() -> nn.Module:
    return transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")


def whisper_tiny_encoder(path: Path) -> None:
    encoder = Fields(load_whisper().get_encoder(), "last_hidden_state")
    trace(encoder, path, {"features": torch.randn(1, 80, 3000)}, {"features": {0: "batch"}})


def whisper_tiny_decoder(path: Path) -> None:
    network = load_whisper()
    config = network.config
    encoded = ("encoded", torch.randn(2, config.max_source_positions, config.d_model), [0])
    layers, heads = config.decoder_layers, config.decoder_attention_heads
    export_decoder(SpeechDecoder(network), path, encoded, layers, heads)


def detr_resnet50(path: Path) -> None:
    network = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    inputs = {"pixels": torch.randn(1, 3, 96, 128), "mask": torch.ones(1, 96, 128).long()}
    free_axes = {
        "pixels": {0: "batch", 2: "height", 3: "width"},
        "mask": {0: "batch", 1: "height", 2: "width"},
    }
    trace(Fields(network, "logits", "pred_boxes"), path, inputs, free_axes)


EXPORTS = [distilgpt2, whisper_tiny_encoder, whisper_tiny_decoder, detr_resnet50]


def main() -> None:
    name, path = sys.argv[1], Path(sys.argv[2])
    export = {export.__name__: export for export in EXPORTS}[name]
    with draft_of(path) as draft, torch.no_grad():
        export(draft)


if __name__ == "__main__":
    main()
