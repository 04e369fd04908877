"""Three models of the suite in int8, as ONNX Runtime's quantiser makes them."""

from dataclasses import replace
from pathlib import Path

from bench.drafts import draft_of
from bench.suite import CACHE, CASES, Arithmetic, Case, Feeds, Sentences, exported_model

CALIBRATION_SEEDS = range(100, 116)
SCHEMES = {"resnet50": "QDQ", "mobilenet_v2": "QDQ", "minilm_128": "dynamic"}

INT8_CASES = tuple(
    replace(case, title=f"{case.title}, {SCHEMES[case.name]}", arithmetic=Arithmetic.DEEP_QUANTISED)
    for case in CASES
    if case.name in SCHEMES
)


class Calibration:
    def __init__(self, case: Case) -> None:
        self.feeds = map(case.inputs.feeds, CALIBRATION_SEEDS)

    def get_next(self) -> Feeds | None:
        return next(self.feeds, None)


def quantise(case: Case, path: Path) -> None:
    """Weights are signed. Activations are unsigned, which is ONNX Runtime's fast case on x86."""
    from onnxruntime import quantization

    source = exported_model(case, "torchscript")
    if isinstance(case.inputs, Sentences):
        quantization.quantize_dynamic(source, path, weight_type=quantization.QuantType.QInt8)
        return
    # Unless it is folded first, what the exporter left around the layers would stay in float.
    quantization.quant_pre_process(source, path, skip_symbolic_shape=True)
    quantization.quantize_static(
        path,
        path,
        Calibration(case),
        quant_format=quantization.QuantFormat.QDQ,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
    )


def quantised_model(case: Case) -> Path:
    path = CACHE / "suite" / "int8" / f"{case.model}.onnx"
    if not path.exists():
        with draft_of(path) as draft:
            quantise(case, draft)
    return path
