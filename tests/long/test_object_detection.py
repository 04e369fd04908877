"""DETR finds the same objects in photographs as it does in ONNX Runtime."""

import json
from importlib.resources import files
from pathlib import Path

import lichen
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from PIL import Image
from scipy.special import softmax

from bench.agreement import require_agreement
from bench.pretrained import exported

SUBJECTS = {"chelsea.png": "cat", "coffee.png": "cup", "astronaut.png": "person"}


def feed_of(photograph):
    """The mask hides a margin on the right, as it would in a batch of several sizes."""
    pixels = np.asarray(Image.open(files("skimage.data") / photograph).convert("RGB")) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    margin = [(0, 0), (0, 0), (0, 70)]
    return {
        "pixels": np.pad(pixels.transpose(2, 0, 1), margin)[np.newaxis].astype(np.float32),
        "mask": np.pad(np.ones((1, *pixels.shape[:2]), np.int64), margin),
    }


def test_detr_finds_the_same_objects():
    path = exported("detr_resnet50")
    config = Path(hf_hub_download("facebook/detr-resnet-50", "config.json"))
    labels = json.loads(config.read_text())["id2label"]
    session, oracle = lichen.InferenceSession(path), onnxruntime.InferenceSession(path)
    for photograph, subject in SUBJECTS.items():
        feed = feed_of(photograph)
        logits, boxes = session.run(None, feed)
        expected_logits, expected_boxes = oracle.run(None, feed)
        require_agreement(f"the logits of {photograph}", logits, expected_logits)
        require_agreement(f"the boxes of {photograph}", boxes, expected_boxes)
        # The last class is "no object".
        _, found = np.nonzero(softmax(logits[0], axis=1)[:, :-1] > 0.9)
        assert subject in {labels[str(index)] for index in found}
