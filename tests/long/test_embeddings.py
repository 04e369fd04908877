"""A published sentence encoder, on real sentences, against ONNX Runtime."""

import lichen
import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

from bench.agreement import require_agreement

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = [
    "A cat is asleep on the sofa.",
    "Interest rates rose again in the third quarter, to the surprise of most economists.",
    "The kitten naps on the couch.",
    "Flechten wachsen überall, même sur les rochers.",
    "",
]


@pytest.fixture(scope="module")
def model():
    return hf_hub_download(REPOSITORY, "onnx/model.onnx")


def tokenise(texts):
    """Pads every text to the length of the longest."""
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.padding = Padding()
    tokenizer.truncation = Truncation(max_length=512)
    encodings = tokenizer.compile().encode_batch(texts)
    return {
        "input_ids": np.array([each.ids for each in encodings], np.int64),
        "attention_mask": np.array([each.attention_mask for each in encodings], np.int64),
        "token_type_ids": np.array([each.type_ids for each in encodings], np.int64),
    }


def test_embeddings_agree(model):
    session, oracle = lichen.InferenceSession(model), onnxruntime.InferenceSession(model)
    longest = " ".join(SENTENCES * 20)
    pair = (SENTENCES[0], SENTENCES[1])
    for texts in [SENTENCES, *([sentence] for sentence in SENTENCES), [pair], [longest]]:
        feeds = tokenise(texts)
        (actual,), (expected,) = session.run(None, feeds), oracle.run(None, feeds)
        require_agreement(f"tokens of shape {feeds['input_ids'].shape}", actual, expected)


def test_paraphrase_is_the_nearest_sentence(model):
    feeds = tokenise(SENTENCES)
    (tokens,) = lichen.InferenceSession(model).run(None, feeds)
    embeddings = (tokens * feeds["attention_mask"][..., np.newaxis]).sum(axis=1)
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    similarities = embeddings[1:] @ embeddings[0]
    assert SENTENCES[1:][similarities.argmax()] == "The kitten naps on the couch."
