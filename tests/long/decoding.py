"""Greedy decoding on two runtimes in step."""

from bench.agreement import require_agreement


def agreed_tokens(steps, expected_steps):
    """Yields the tokens, as long as the logits and the caches agree."""
    for step, (outputs, expected) in enumerate(zip(steps, expected_steps, strict=True)):
        for index, (actual, wanted) in enumerate(zip(outputs, expected, strict=True)):
            require_agreement(f"output {index} of step {step}", actual, wanted)
        token = int(outputs[0][0, -1].argmax())
        assert token == expected[0][0, -1].argmax()
        yield token
