"""TensorFlow Lite's C API, against LiteRT."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_size_t

import numpy as np
import pytest

from ..tflite.flows import Flow, accumulator, bank, number, sign
from ..tflite.graphs import LiteRT, assert_close, describe, floats, options, pack, result, serialize
from .tflite_binding import (
    APPLICATION_ERROR,
    CANCELLED,
    DELEGATE_ERROR,
    ERROR,
    OK,
    Interpreter,
    call,
    create,
    items,
)
from .tflite_models import PIXELS, convolution, words

X = floats(3)


def check_calls(content, *calls):
    ours, litert = Interpreter(content), LiteRT(content)
    for arrays in calls:
        for actual, expected in zip(ours.run(*arrays), litert.run(*arrays), strict=True):
            assert_close(actual, expected)
    return ours


def quantizer():
    main = Flow(X)
    codes = result(np.int8, X.shape, scale=0.02, zero_point=-7)
    return serialize(main.give(*main.emit("QUANTIZE", main.inputs, [codes])))


@pytest.mark.parametrize("model", [convolution, quantizer, bank])
def test_tensors_are_described_as_in_litert(model):
    ours, litert = Interpreter(model()), LiteRT(model()).interpreter
    assert ours("AllocateTensors") == ours("Invoke") == OK
    litert.invoke()
    tensors = ours.tensors("Input") + ours.tensors("Output")
    described = litert.get_input_details() + litert.get_output_details()
    for tensor, details in zip(tensors, described, strict=True):
        assert tensor.name.decode() == details["name"]
        assert tensor.array.dtype == details["dtype"]
        assert items(tensor.dims) == details["shape"].tolist()
        declared = items(tensor.dims_signature) or items(tensor.dims)
        assert declared == details["shape_signature"].tolist()
        assert (tensor.scale, tensor.zero_point) == details["quantization"]
        scales = [tensor.quantization[0][1]] if tensor.quantization_type else []
        assert scales == details["quantization_parameters"]["scales"].tolist()
        assert tensor.data % 64 == 0


@pytest.mark.parametrize("dtype", ["i4", "u1", "i8", "?", "i2", "c8", "i1", "f2", "f8"])
def test_element_types(dtype):
    main = Flow(X)
    cast = main.emit("CAST", main.inputs, [result(dtype=np.dtype(dtype))], options("CastOptions"))
    check_calls(serialize(main.give(*cast)), [np.float32([0, 1, 77])])


def test_resizing():
    check_calls(convolution(), *([floats(batch, 12, 12, 3)] for batch in (1, 5, 2, 5, 9)))


def test_pointers_and_inputs_last_from_one_run_to_the_next():
    ours = Interpreter(convolution())
    assert ours("AllocateTensors") == OK
    (pixels,), (scores,) = ([t.array for t in ours.tensors(kind)] for kind in ("Input", "Output"))
    for seed in range(3):
        pixels[...] = floats(*PIXELS.shape, seed=seed)
        assert call("LichenInterpreterSetNumThreads", ours.handle, seed) == OK
        assert ours("AllocateTensors") == ours("Invoke") == OK
        assert_close(scores, LiteRT(convolution()).run(floats(*PIXELS.shape, seed=seed))[0])


def test_an_output_whose_shape_the_data_decides():
    main = Flow(np.zeros(4, bool))
    content = serialize(main.give(*main.emit("WHERE", main.inputs, [result(np.int64)])))
    masks = [[1, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0], [0, 1, 1, 0]]
    check_calls(content, *([np.array(mask, bool)] for mask in masks))


def test_outputs_that_are_inputs_constants_or_repeats():
    main = Flow(X)
    total = main.add(main.inputs[0], number(1))
    check_calls(serialize(main.give(total, main.inputs[0], number(5), total)), [X], [X + 1])


def test_an_input_and_an_output_in_the_same_memory():
    ours, memory = Interpreter(convolution()), np.resize(PIXELS, 1000)
    allocation = (c_size_t * 2)(memory.ctypes.data, memory.nbytes)
    for index in (0, 1):
        assert ours("SetCustomAllocationForTensor", index, allocation, c_size_t(0)) == OK
    (expected,) = LiteRT(convolution()).run(PIXELS)
    ours.run(PIXELS)
    assert_close(memory[: expected.size], expected.ravel())
    assert ours.resize(0, (3, 12, 12, 3)) == OK
    assert ours("AllocateTensors") == ERROR
    assert "too small" in ours.messages[-1]


def test_state_lasts_until_it_is_reset():
    ours = check_calls(serialize(*accumulator()), [X], [X])
    assert call("LichenInterpreterSetNumThreads", ours.handle, 3) == OK
    delegate = create("GpuDelegateV2Create", None)
    assert ours("ModifyGraphWithDelegate", delegate) == APPLICATION_ERROR
    call("GpuDelegateV2Delete", delegate)
    assert_close(ours.run(X)[0], 1 + 3 * X)
    assert ours("ResetVariableTensors") == OK
    assert_close(ours.run(X)[0], 1 + X)


def test_a_signature_of_another_subgraph():
    flows = [Flow(X), Flow(X)]
    model = describe(*(f.give(f.add(f.inputs[0], number(i))) for i, f in enumerate(flows)))
    sign(model, "other", 1, ["a"], ["b"])
    ours = check_calls(pack(model), [X])
    assert ours("GetSignatureCount") == 1
    assert ours("GetSignatureKey", 0, returns=c_char_p) == b"other"


def test_cancelling():
    main, condition, body = (Flow(np.float32(0)) for _ in range(3))
    forever = serialize(
        main.give(*main.loop(1, 2, *main.inputs)),
        condition.give(condition.less(condition.inputs[0], number(np.inf))),
        body.give(body.add(body.inputs[0], number(1))),
    )
    ours = Interpreter(forever)
    assert ours("AllocateTensors") == OK
    with ThreadPoolExecutor(1) as pool:
        invocation = pool.submit(ours, "Invoke")
        while not invocation.done():
            ours("Cancel")
    assert invocation.result() == CANCELLED
    assert ours.run(np.array(np.inf, np.float32))[0] == np.inf


def test_wrong_calls_are_reported_and_leave_it_usable():
    ours = Interpreter(convolution())
    (tensor,) = ours.tensors("Input")
    assert call("TensorCopyFromBuffer", byref(tensor), PIXELS.tobytes(), c_size_t(1728)) == ERROR
    for attempt, words_of_report in [
        (lambda: ours("Invoke"), "call AllocateTensors"),
        (lambda: ours.resize(1, [1]), "no input 1"),
        (lambda: ours.resize(0, [-1, 12, 12, 3]), "negative size"),
        (lambda: ours.resize(0, [2**31 - 1] * 4), "larger than memory"),
        (lambda: ours.resize(0, [5]) or ours("AllocateTensors"), "has shape [5]"),
    ]:
        assert attempt() == ERROR
        assert words_of_report in ours.messages.pop()
    foreign = ctypes.create_string_buffer(64)
    assert ours("ModifyGraphWithDelegate", foreign) == DELEGATE_ERROR
    assert not Interpreter(convolution(), foreign).handle
    assert_close(ours.run(PIXELS)[0], LiteRT(convolution()).run(PIXELS)[0])
    assert call("TensorCopyFromBuffer", byref(tensor), b"abc", c_size_t(3)) == ERROR


@pytest.mark.parametrize(
    "header", [[4], [3, 24, 24, 24, 24, 24], [4, 24, 24, 24, 24, 25], [4, 24, -1, 24, 24, 24]]
)
def test_damaged_strings_are_refused(header):
    ours, packed = Interpreter(words()), np.int32(header).tobytes()
    assert ours("AllocateTensors") == OK
    (tensor,) = ours.tensors("Input")
    assert call("TensorCopyFromBuffer", byref(tensor), packed, c_size_t(len(packed))) == OK
    assert ours("Invoke") == ERROR
    assert "packed strings" in ours.messages[0]


def test_models_that_cannot_run_are_reported():
    main = Flow(X)
    unknown = serialize(main.give(*main.emit("Unheard", main.inputs, [result()], b"")))
    for content, cause in [(unknown, "Unheard"), (convolution()[:200], ""), (b"", "")]:
        ours = Interpreter(content)
        assert not ours.handle
        (message,) = ours.messages
        assert cause in message
