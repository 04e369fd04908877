"""Pretrained transformers as ONNX files, and greedy decoding from a key-value cache."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bench.suite import CACHE, Feeds, Tensor, run_in_export_environment

# lichen's or ONNX Runtime's, which have the same methods.
Session = Any


def exported(name: str) -> Path:
    path = CACHE / "pretrained" / f"{name}.onnx"
    if not path.exists():
        run_in_export_environment("-m", "bench.export_pretrained", name, path)
    return path


def empty_cache(session: Session) -> Feeds:
    past = [declared for declared in session.get_inputs() if declared.name.startswith("past.")]
    return {each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32) for each in past}


def full_mask(length: int) -> Feeds:
    return {"attention_mask": np.ones((1, length), np.int64)}


def greedy_steps(
    session: Session, prompt: list[int], context: Callable[[int], Feeds]
) -> Iterator[tuple[Tensor, ...]]:
    """Yields the outputs of each step, and feeds its cache and its likeliest token back.

    `context` gives the other inputs, from the number of tokens so far.
    """
    tokens, length, cache = prompt, len(prompt), empty_cache(session)
    while True:
        feed = {"input_ids": np.array([tokens], np.int64), **context(length), **cache}
        logits, *present = session.run(None, feed)
        yield logits, *present
        tokens, length = [logits[0, -1].argmax()], length + 1
        cache = dict(zip(cache, present, strict=True))
