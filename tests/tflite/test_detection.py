"""Non-maximum suppression, alone and as the last step of a detector."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from .graphs import LiteRT, assert_close, check, codes, constant, fed, floats, result
from .schemes import assert_refused, model_of, run_alone

DETECTOR = "TFLite_Detection_PostProcess"
SETTINGS = {
    "max_detections": 12,
    "max_classes_per_detection": 1,
    "num_classes": 5,
    "nms_score_threshold": 0.3,
    "nms_iou_threshold": 0.4,
    "y_scale": 10.0,
    "x_scale": 8.0,
    "h_scale": 5.0,
    "w_scale": 4.0,
}


def fractions(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def suppression_inputs(count=80, most=20, iou=0.3, least=0.1, sigma=None):
    numbers = [np.int32(most), np.float32(iou), np.float32(least)]
    numbers += [] if sigma is None else [np.float32(sigma)]
    return [fed(fractions(count, 4)), fed(fractions(count)), *map(constant, numbers)]


def suppression_outputs(has_scores=False):
    return [result(np.int32), *[result()] * has_scores, result(np.int32)]


SUPPRESSIONS = [
    {},
    {"most": 200, "iou": 0.6, "least": -1},
    {"most": 0},
    {"iou": 0},
    {"iou": 1, "most": 70},
    {"least": 2},
    {"count": 0},
]


@pytest.mark.parametrize("case", SUPPRESSIONS)
def test_non_max_suppression_v4(case):
    check("NON_MAX_SUPPRESSION_V4", suppression_inputs(**case), suppression_outputs(), calls=2)


@pytest.mark.parametrize("case", SUPPRESSIONS)
@pytest.mark.parametrize("sigma", [0, 0.1, 0.5])
def test_non_max_suppression_v5(case, sigma):
    inputs = suppression_inputs(sigma=sigma, **case)
    check("NON_MAX_SUPPRESSION_V5", inputs, suppression_outputs(True), calls=2)


def test_non_max_suppression_at_its_thresholds():
    inputs = suppression_inputs(iou=0.5, least=0.25)
    boxes = np.float32([[0, 0, 1, 1], [0, 0, 1, 0.5], [2, 2, 3, 3]])
    inputs[:2] = [fed(boxes), fed(np.float32([0.9, 0.8, 0.25]))]
    assert check("NON_MAX_SUPPRESSION_V4", inputs, suppression_outputs())[1] == 1


@pytest.mark.parametrize(
    ("message", "index", "array"),
    [
        (r"expected float32 \[boxes, 4\]", 0, fractions(80, 3)),
        (r"expected float32 \[boxes, 4\]", 1, fractions(79)),
        ("max_output_size is negative", 2, np.int32(-1)),
        ("expected one float32", 3, np.float32([0.1, 0.2])),
        ("sigma is negative", 5, np.float32(-1)),
    ],
)
def test_non_max_suppression_refuses(message, index, array):
    inputs = suppression_inputs(sigma=0)
    inputs[index] = fed(array)
    assert_refused(message, "NON_MAX_SUPPRESSION_V5", inputs, None, suppression_outputs(True))


def detector_inputs(boxes=150, classes=6, numbers=4):
    anchors = constant(fractions(boxes, 4) * np.float32([1, 1, 0.4, 0.4]) + np.float32(0.05))
    return [fed(floats(1, boxes, numbers)), fed(fractions(1, boxes, classes)), anchors]


def detector_outputs():
    return [result() for _ in range(4)]


def check_detector(inputs, **changes):
    """LiteRT leaves some places without a detection unwritten; lichen's must be zeros."""
    settings = SETTINGS | changes
    node = (DETECTOR, inputs, detector_outputs(), bytes(flexbuffers.Dumps(settings)))
    content, arrays = model_of(*node)
    *expected, expected_count = LiteRT(content).run(*arrays)
    *actual, count = run_alone(*node)
    assert_close(count, expected_count)
    width = 1 if settings.get("use_regular_nms") else settings["max_classes_per_detection"]
    detections, ranks = np.divmod(np.arange(expected[0].shape[1]), width)
    is_unused = (detections >= count[0]) | (ranks >= settings["num_classes"])
    for ours, theirs in zip(actual, expected, strict=True):
        theirs[:, is_unused] = 0
        assert_close(ours, theirs)
    return count[0]


@pytest.mark.parametrize("is_regular", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"max_classes_per_detection": 3},
        {"max_classes_per_detection": 8},
        {"max_detections": 400},
        {"max_detections": 400, "detections_per_class": 3},
        {"max_detections": 400, "nms_iou_threshold": 1.0, "nms_score_threshold": 0},
        {"nms_score_threshold": 0.99},
        {"num_classes": 6},
    ],
)
def test_detection(is_regular, changes):
    assert check_detector(detector_inputs(), use_regular_nms=is_regular, **changes) > 0


@pytest.mark.parametrize("is_regular", [False, True])
def test_detection_ranks_half_a_million_classes(is_regular):
    """Each scores more than the one before, which a ranking by insertion takes minutes over."""
    count = 500_000
    scores = np.arange(1, count + 1, dtype=np.float32)
    boxes, _, anchors = detector_inputs(boxes=1)
    settings = SETTINGS | {"num_classes": count, "use_regular_nms": is_regular}
    settings["max_detections"] = 1
    settings["max_detections" if is_regular else "max_classes_per_detection"] = count
    inputs = [boxes, fed(scores[None, None]), anchors]
    outputs = run_alone(DETECTOR, inputs, detector_outputs(), bytes(flexbuffers.Dumps(settings)))
    np.testing.assert_array_equal(outputs[1][0], scores[::-1] - 1)
    np.testing.assert_array_equal(outputs[2][0], scores[::-1])


def test_detection_with_keypoints():
    assert check_detector(detector_inputs(numbers=10)) > 0


@pytest.mark.parametrize("is_regular", [False, True])
@pytest.mark.parametrize(("boxes", "least"), [(150, 2.0), (1, 1.0)])
def test_detection_of_nothing(is_regular, boxes, least):
    inputs = detector_inputs(boxes)
    assert check_detector(inputs, use_regular_nms=is_regular, nms_score_threshold=least) == 0


@pytest.mark.parametrize("is_regular", [False, True])
def test_detection_from_codes(is_regular):
    """Many scores are equal, and some equal the threshold."""
    inputs = [
        fed(codes(np.uint8, 1, 300, 4), scale=0.02, zero_point=130),
        fed(codes(np.uint8, 1, 300, 6), scale=1 / 256),
        constant(codes(np.uint8, 300, 4), scale=0.003),
    ]
    changes = {"max_detections": 600, "nms_score_threshold": 0.75, "use_regular_nms": is_regular}
    assert check_detector(inputs, **changes) > 0


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ('"max_detections" is -1', {"max_detections": -1}),
        ('"max_classes_per_detection" is 0', {"max_classes_per_detection": 0}),
        ("past the limit", {"max_detections": 2**20, "max_classes_per_detection": 2**20}),
        ('"nms_iou_threshold" is 0', {"nms_iou_threshold": 0.0}),
        ('"y_scale" is missing', {"y_scale": None}),
        ('"num_classes" is missing or wrong', {"num_classes": "five"}),
        ("the scores have", {"num_classes": 3}),
    ],
)
def test_detection_refuses_options(message, changes):
    settings = bytes(flexbuffers.Dumps(SETTINGS | changes))
    assert_refused(message, DETECTOR, detector_inputs(), settings, detector_outputs())


@pytest.mark.parametrize(
    ("message", "index", "array"),
    [
        ("the boxes have", 0, floats(2, 150, 4)),
        ("the boxes have", 0, floats(1, 150, 3)),
        ("the scores have", 1, floats(1, 149, 6)),
        ("the anchors have", 2, floats(149, 4)),
        ("input 1 is int32", 1, codes(np.int32, 1, 150, 6)),
    ],
)
def test_detection_refuses_inputs(message, index, array):
    inputs = detector_inputs()
    inputs[index] = fed(array)
    assert_refused(
        message, DETECTOR, inputs, bytes(flexbuffers.Dumps(SETTINGS)), detector_outputs()
    )


def test_detection_refuses_damaged_options():
    settings = bytes(flexbuffers.Dumps(SETTINGS))[40:]
    assert_refused("FlexBuffer map", DETECTOR, detector_inputs(), settings, detector_outputs())
