"""Pretrained transformers as ONNX files, and greedy decoding on two runtimes in step."""

from pathlib import Path

import numpy as np

from bench.agreement import require_agreement
from bench.suite import CACHE, run_in_export_environment


def exported(name):
    path = CACHE / "pretrained" / f"{name}.onnx"
    if not path.exists():
        run_in_export_environment(Path(__file__).with_name("export_pretrained.py"), name, path)
    return str(path)


def empty_cache(session):
    past = [declared for declared in session.get_inputs() if declared.name.startswith("past.")]
    return {each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32) for each in past}


def greedy_steps(session, prompt, context):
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


def agreed_tokens(steps, expected_steps):
    """Yields the tokens, as long as the logits and the caches agree."""
    for step, (outputs, expected) in enumerate(zip(steps, expected_steps, strict=True)):
        for index, (actual, wanted) in enumerate(zip(outputs, expected, strict=True)):
            require_agreement(f"output {index} of step {step}", actual, wanted)
        token = int(outputs[0][0, -1].argmax())
        assert token == expected[0][0, -1].argmax()
        yield token
