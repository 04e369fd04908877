"""DistilGPT-2 writes 50 tokens from its key-value cache, as it does in ONNX Runtime."""

from itertools import islice

import lichen
import onnxruntime
from decoding import agreed_tokens
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bench.pretrained import exported, full_mask, greedy_steps

PROMPTS = ["Lichens grow on bare rock because they", "Once"]


def test_distilgpt2_generates_the_same_50_tokens():
    path = exported("distilgpt2")
    tokenizer = Tokenizer.from_file(hf_hub_download("distilbert/distilgpt2", "tokenizer.json"))
    runtimes = [lichen.InferenceSession(path), onnxruntime.InferenceSession(path)]
    tokens = []
    for encoding in tokenizer.compile().encode_batch(PROMPTS):
        steps = [greedy_steps(session, list(encoding.ids), full_mask) for session in runtimes]
        tokens += islice(agreed_tokens(*steps), 50)
    assert len(set(tokens)) > 10, "the text is too monotonous to test the cache"
