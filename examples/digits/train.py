"""Trains the demo's digit classifier, and writes the other files of this directory.

    pip install -r examples/digits/requirements.txt
    python examples/digits/train.py

The data are scikit-learn's digits, from E. Alpaydin and C. Kaynak, "Optical Recognition of
Handwritten Digits", UCI Machine Learning Repository, 1998 (CC BY 4.0). The model takes what they
hold: one light digit that fills the height of a dark 8x8 picture.
"""

import os
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

HERE = Path(__file__).resolve().parent
SIDE = 8
LABELS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def train() -> MLPClassifier:
    pixels, digits = load_digits(return_X_y=True)
    pixels = (pixels / 16).astype(np.float32)
    train_pixels, test_pixels, train_digits, test_digits = train_test_split(
        pixels, digits, test_size=0.2, stratify=digits, random_state=0
    )
    classifier = MLPClassifier(hidden_layer_sizes=(48,), alpha=0.1, max_iter=1000, random_state=0)
    classifier.fit(train_pixels, train_digits)
    accuracy = classifier.score(test_pixels, test_digits)
    print(f"{accuracy:.1%} correct on {len(test_digits)} held-out digits")
    return classifier


def to_onnx(classifier: MLPClassifier) -> onnx.ModelProto:
    hidden_weights, output_weights = classifier.coefs_
    hidden_bias, output_bias = classifier.intercepts_
    # A dense layer is a convolution with filters as large as the picture. Written so, the
    # demo runs both of the kernels that matter most.
    weights = {
        "filters": hidden_weights.T.reshape(-1, 1, SIDE, SIDE),
        "filter_bias": hidden_bias,
        "weights": output_weights,
        "bias": output_bias,
    }
    nodes = [
        helper.make_node("Conv", ["image", "filters", "filter_bias"], ["responses"]),
        helper.make_node("Relu", ["responses"], ["activations"]),
        helper.make_node("Flatten", ["activations"], ["features"]),
        helper.make_node("Gemm", ["features", "weights", "bias"], ["scores"]),
        helper.make_node("Softmax", ["scores"], ["probabilities"]),
    ]
    graph = helper.make_graph(
        nodes,
        "digits",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 1, SIDE, SIDE])],
        [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["batch", len(LABELS)])],
        [numpy_helper.from_array(values, name) for name, values in weights.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.checker.check_model(model, full_check=True)
    return model


def draw_seven() -> Image.Image:
    """Draws large and then shrinks, for smooth edges."""
    picture = Image.new("L", (512, 512))
    pen = ImageDraw.Draw(picture)
    pen.line([(130, 50), (380, 44), (310, 260), (200, 505)], fill=255, width=84, joint="curve")
    pen.line([(140, 275), (430, 260)], fill=255, width=68)
    return picture.resize((128, 128), Image.Resampling.LANCZOS)


def to_tensor(picture: Image.Image) -> NDArray[np.float32]:
    """Does what `lichen run` does to a picture without a preset."""
    pixels = np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    return np.asarray(pixels / 255, np.float32).reshape(1, 1, SIDE, SIDE)


def run_onnx_runtime(model: onnx.ModelProto, image: NDArray[np.float32]) -> NDArray[np.float32]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(model.SerializeToString())
    return np.asarray(session.run(None, {"image": image})[0])


def main() -> None:
    model = to_onnx(train())
    picture = draw_seven()
    image = to_tensor(picture)
    probabilities = run_onnx_runtime(model, image)
    label = LABELS[probabilities.argmax()]
    if label != "seven":
        raise SystemExit(f"the model takes the drawn seven for a {label}; nothing was written")
    print(f"the drawn seven is a seven with probability {probabilities.max():.3f}")

    onnx.save(model, HERE / "digits.onnx")
    (HERE / "labels.txt").write_text("\n".join(LABELS) + "\n", encoding="utf-8")
    picture.save(HERE / "seven.png")
    np.save(HERE / "input.npy", image)
    np.save(HERE / "expected.npy", probabilities)


if __name__ == "__main__":
    main()
