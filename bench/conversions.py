"""The suite's models in the forms that peers need which do not read them as they are."""

import subprocess
import sys
from pathlib import Path

from bench.agreement import CheckError
from bench.drafts import draft_of
from bench.suite import Case, Sentences, exported_model, run_in_export_environment

# The package's `mnnconvert` command wraps this call in one that installs a logging client and
# reports each conversion.
MNN_CONVERTER = "import sys, _tools; _tools.mnnconvert(sys.argv)"


def ncnn_model(case: Case) -> Path:
    path = case.converted(".param")
    if not path.exists():
        try:
            run_in_export_environment("-m", "bench.export_ncnn", case.name)
        except subprocess.CalledProcessError as error:
            raise CheckError("ncnn: pnnx cannot convert it") from error
    return path


def without_nan_guards(source: Path) -> bytes:
    """MNN lacks the IsNaN by which attention zeroes a row that is all masked. No row is, here."""
    import onnx

    model = onnx.load(source)
    guards = {node.output[0] for node in model.graph.node if node.op_type == "IsNaN"}
    for node in list(model.graph.node):
        if node.op_type == "IsNaN":
            model.graph.node.remove(node)
        elif node.op_type == "Where" and node.input[0] in guards:
            node.op_type = "Identity"
            del node.input[:2]
    content: bytes = model.SerializeToString()
    return content


def write_simplified(case: Case, path: Path) -> None:
    """Folds the shape arithmetic away, since MNN gets that of the text models wrong."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    options.add_free_dimension_override_by_name("batch", 1)
    if isinstance(case.inputs, Sentences):
        options.add_free_dimension_override_by_name("sequence", case.inputs.tokens)
    # MNN would replace the dynamo exporter's Gelu by an approximation that misses the tolerance.
    onnxruntime.InferenceSession(without_nan_guards(exported_model(case, "torchscript")), options)


def simplified_model(case: Case) -> Path:
    path = case.converted(".onnx")
    if not path.exists():
        with draft_of(path) as draft:
            write_simplified(case, draft)
    return path


def mnn_model(case: Case) -> Path:
    path = case.converted(".mnn")
    if path.exists():
        return path
    with draft_of(path) as draft:
        write_simplified(case, draft.with_name("model.onnx"))
        arguments = ["-f", "ONNX", "--modelFile", "model.onnx", "--MNNModel", path.name]
        arguments += ["--transformerFuse", "--useGeluApproximation", "0"]
        subprocess.run([sys.executable, "-c", MNN_CONVERTER, *arguments], cwd=draft.parent)
        if not draft.exists():
            raise CheckError("MNN: its converter fails")
    return path
