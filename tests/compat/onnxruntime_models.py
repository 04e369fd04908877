"""The models that the clients of ONNX Runtime's API run."""

import onnx
import onnx.parser
from onnx import helper, numpy_helper
from onnx.external_data_helper import set_external_data
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

DENSE = """
    <ir_version: 9, opset_import: ["": 19], producer_name: "maker", domain: "org.example",
     model_version: 7, doc_string: "A layer", metadata_props: ["labels": "cat,dog"]>
    dense (float[batch, 3] x, float[3] bias)
        => (float[batch, 3] y, float[batch, 3] same, int64 size)
    <float[3, 3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}, float[3] bias = {1, 0, -1}> {
        product = MatMul(x, w)
        y = Add(product, bias)
        same = Identity(x)
        size = Size(x)
    }
"""

LOOP = """
    <ir_version: 9, opset_import: ["": 19]>
    counter (int64 count) => (float total) <float zero = {0}, float one = {1}, bool yes = {1}> {
        total = Loop(count, yes, zero) <body = step (int64 i, bool go, float sum)
            => (bool go_on, float next) {
            go_on = Identity(go)
            next = Add(sum, one)
        }>
    }
"""

CONTAINERS = """
    <ir_version: 9, opset_import: ["": 19]>
    containers (string[n] text, seq(float[?]) list, optional(float[2]) maybe)
        => (string[m] doubled, seq(float[?]) longer, optional(float[2]) maybe_out)
    <float[1] extra = {42}> {
        doubled = Concat<axis = 0>(text, text)
        longer = SequenceInsert(list, extra)
        maybe_out = Identity(maybe)
    }
"""


def save_with_weights_apart(folder):
    """The model names a file that does not exist, for the client to supply from memory."""
    model = onnx.parser.parse_model(DENSE)
    weights = model.graph.initializer[0]
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights), weights.name))
    (folder / "weights.bin").write_bytes(weights.raw_data)
    set_external_data(weights, "lent.bin", offset=0, length=len(weights.raw_data))
    weights.ClearField("raw_data")
    (folder / "external.onnx").write_bytes(model.SerializeToString())


def forest():
    iris = load_iris()
    classifier = RandomForestClassifier(n_estimators=4, max_depth=2, random_state=0)
    classifier.fit(iris.data, iris.target_names[iris.target])
    model = to_onnx(classifier, initial_types=[("x", FloatTensorType([None, 4]))], target_opset=17)
    helper.set_model_props(model, {"data": "iris"})
    return model


def save_models(folder):
    for name, text in {"dense": DENSE, "loop": LOOP, "containers": CONTAINERS}.items():
        onnx.save(onnx.parser.parse_model(text), folder / f"{name}.onnx")
    onnx.save(forest(), folder / "forest.onnx")
    save_with_weights_apart(folder)
    (folder / "text.onnx").write_text("This is no model.\n")
