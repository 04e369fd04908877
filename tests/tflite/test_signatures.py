"""Signatures, and the names, shapes and scales of inputs and outputs."""

import re

import lichen
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .flows import BANK_PATH, Flow, bank, check_calls, initializer, number, sign
from .graphs import LiteRT, assert_close, constant, describe, floats, pack, result, run, serialize

X = floats(3)


def names_of(arguments):
    return [argument.name for argument in arguments]


def check_signatures(content, *calls):
    """Each call is a signature's name and its inputs."""
    session, litert = lichen.InferenceSession(content), LiteRT(content).interpreter
    assert session.get_signature_list() == litert.get_signature_list()
    for key, inputs in calls:
        actual = session.get_signature_runner(key)(**inputs)
        expected = litert.get_signature_runner(key)(**inputs)
        assert actual.keys() == expected.keys()
        for name in expected:
            assert_close(actual[name], expected[name])
    return session


def arithmetic():
    """From t0 and t1 to their product t2, and then t3 = t2 + t0 and t4 = t2 + t1."""
    main = Flow(X, X)
    product = main.multiply(*main.inputs)
    return describe(main.give(*(main.add(product, term) for term in main.inputs)))


def test_signatures_share_their_state():
    deposit = "deposit", {"amount": np.float32([1, 2])}
    interest = "interest", {"rate": np.array(1.5, np.float32)}
    session = check_signatures(bank(), interest, deposit, deposit, interest, interest, deposit)
    session.reset_state()
    assert session.run(None, deposit[1])[0].tolist() == [11, 22]
    runner = session.get_signature_runner("interest")
    assert runner.run(["after"], {"rate": 2})[0].tolist() == [22, 44]
    assert runner(rate=1)["before"].tolist() == [22, 44]
    assert names_of(runner.get_inputs()) == ["rate"]
    assert names_of(runner.get_outputs()) == ["before", "after"]


def test_the_c_tests_model_is_current():
    assert BANK_PATH.read_bytes() == bank(), "call tests.tflite.flows.save_bank()"


def test_a_signature_that_relies_on_another_to_initialize():
    first, second = Flow(X), Flow(X)
    first.call_once(2)
    subgraphs = [
        flow.give(flow.add(flow.inputs[0], flow.read(flow.handle("offset"))))
        for flow in (first, second)
    ]
    model = describe(*subgraphs, initializer(offset=X * 5))
    sign(model, "first", 0, ["x"], ["y"])
    sign(model, "second", 1, ["x"], ["y"])
    check_signatures(pack(model), ("first", {"x": X}), ("second", {"x": X}))


def sharing(weights, count, apply):
    """A model with that many signatures, each of which has a tensor for the same buffer."""
    flows = [Flow(floats(2, weights.shape[1])) for _ in range(count)]
    model = describe(*(flow.give(apply(flow, weights)) for flow in flows))
    del model.buffers[2:]
    for index, subgraph in enumerate(model.subgraphs):
        for tensor in subgraph.tensors:
            tensor.buffer = min(tensor.buffer, 1)
        sign(model, f"way_{index}", index, ["x"], ["y"])
    return pack(model)


def multiply_plainly(flow, weights):
    return flow.dense(flow.inputs[0], weights)


def multiply_dequantized(flow, weights):
    reals = flow.emit("DEQUANTIZE", [weights], [result(shape=weights.shape)])
    return flow.dense(flow.inputs[0], *reals)


@pytest.mark.parametrize("is_packed", [False, True])
def test_signatures_hold_their_weights_once(is_packed):
    reals = floats(512, 512)
    packed = constant(reals.clip(-8, 7).astype(np.int8), "int4", scale=0.5)
    weights, apply = (
        (packed, multiply_dequantized) if is_packed else (constant(reals), multiply_plainly)
    )
    feed = {"x": floats(2, 512)}
    content = sharing(weights, 12, apply)
    check_signatures(content, ("way_0", feed), ("way_11", feed))

    session = lichen.InferenceSession(content)
    opened = session.held_bytes()
    assert opened < 2 * reals.size
    session.get_signature_runner("way_0")(**feed)
    one = session.held_bytes()
    session.get_signature_runner("way_11")(**feed)
    assert session.held_bytes() - one < reals.nbytes * (1.5 if is_packed else 0.25)


def test_tensors_that_share_a_buffer_keep_their_own_scales_and_shapes():
    elements = np.arange(-60, 60, dtype=np.int8)
    main = Flow()
    outputs = [
        main.emit("DEQUANTIZE", [constant(elements.reshape(shape), scale=scale)], [result()])[0]
        for shape, scale in [((4, 30), 0.5), ((4, 30), 0.25), ((30, 4), 0.5)]
    ]
    model = describe(main.give(*outputs))
    for tensor in model.subgraphs[0].tensors:
        tensor.buffer = min(tensor.buffer, 1)
    check_calls(pack(model), [])


def test_the_first_subgraph_need_not_have_the_first_signature():
    main, other = Flow(X), Flow(X)
    model = describe(
        *(
            flow.give(flow.add(flow.inputs[0], number(term)))
            for term, flow in enumerate([main, other])
        )
    )
    sign(model, "other", 1, ["a"], ["b"])
    sign(model, "main", 0, ["c"], ["d"])
    session = check_signatures(pack(model), ("other", {"a": X}), ("main", {"c": X}))
    assert names_of(session.get_inputs()) == ["c"]


def test_a_signature_may_name_one_output_twice():
    for repeats_in_subgraph in (False, True):
        model = arithmetic()
        signature = sign(model, "serve", 0, ["b", "a"], ["y", "z"])
        signature.outputs.append(schema.TensorMapT("y_again", model.subgraphs[0].outputs[0]))
        model.subgraphs[0].outputs += model.subgraphs[0].outputs[:repeats_in_subgraph]
        session = check_signatures(pack(model), (None, {"a": X, "b": X + 1}))
        assert names_of(session.get_outputs()) == ["y", "z", "y_again"]


def test_choosing_a_signature():
    session = lichen.InferenceSession(bank())
    with pytest.raises(lichen.InputError, match="name one of 'deposit', 'interest'"):
        session.get_signature_runner()
    with pytest.raises(lichen.InputError, match="no signature named 'x'; expected 'deposit', "):
        session.get_signature_runner("x")
    with pytest.raises(lichen.InputError, match="no input named 'amount'; expected 'rate'"):
        session.get_signature_runner("interest")(amount=X)


def test_a_model_without_signatures():
    session = lichen.InferenceSession(pack(arithmetic()))
    assert session.get_signature_list() == {}
    assert list(session.get_signature_runner()(t0=X, t1=X)) == ["t3", "t4"]
    with pytest.raises(lichen.InputError, match="it has none"):
        session.get_signature_runner("serving_default")


def test_tensors_answer_to_their_own_names_too():
    model = arithmetic()
    sign(model, "serve", 0, ["a", "self"], ["y", "z"])
    session = lichen.InferenceSession(pack(model))
    aliases = [argument.alias for argument in session.get_inputs() + session.get_outputs()]
    assert aliases == ["t0", "t1", "t3", "t4"]
    z, y, product = session.run(["t4", "y", "t2"], {"t0": X.tolist(), "self": X + 1})
    assert_close(product, X * (X + 1))
    assert_close(y, product + X)
    assert_close(z, product + X + 1)
    assert_close(session.get_signature_runner()(a=X, self=X + 1)["z"], z)


def test_a_signatures_names_come_before_the_tensors():
    model = arithmetic()
    sign(model, "serve", 0, ["t1", "t0"], ["t4", "t3"])
    session = check_signatures(pack(model), ("serve", {"t0": X, "t1": X + 1}))
    feed = {"t0": X, "t1": X + 1}
    np.testing.assert_array_equal(session.run(["t3", "t4"], feed), session.run(None, feed)[::-1])


@pytest.mark.parametrize("name", ["same", "", None, b"\xff\xfe", "木 \n%s"])
def test_tensors_with_one_name_get_different_ones(name):
    model = arithmetic()
    for tensor in model.subgraphs[0].tensors:
        tensor.name = name
    session = lichen.InferenceSession(pack(model))
    inputs, outputs = names_of(session.get_inputs()), names_of(session.get_outputs())
    assert len(set(inputs)) == len(set(outputs)) == 2
    feed = dict(zip(inputs, [X, X + 1], strict=True))
    for output, expected in zip(outputs, LiteRT(pack(arithmetic())).run(X, X + 1), strict=True):
        assert_close(session.run([output], feed)[0], expected)


def test_outputs_that_are_inputs_constants_or_repeats():
    main = Flow(X)
    total = main.add(main.inputs[0], number(1))
    check_calls(serialize(main.give(total, main.inputs[0], constant(X * 2), total)), [X], [X + 1])


def test_inputs_are_resizable():
    main = Flow(floats(1, 4))
    main.inputs[0].fields["shapeSignature"] = [-1, 4]
    content = serialize(main.give(main.add(main.inputs[0], number(1))))
    check_calls(content, *([floats(*shape)] for shape in [(1, 4), (5, 4), (2, 9), (1, 4)]))
    session = lichen.InferenceSession(content)
    (argument,) = session.get_inputs()
    assert (argument.shape, argument.saved_shape) == ([None, 4], [1, 4])
    assert (argument.scale, argument.zero_point, argument.alias) == (0, 0, None)
    with pytest.raises(lichen.InputError, match=re.escape("has shape [4]; expected [?, 4]")):
        run(session, floats(4))


def test_a_size_that_the_operators_refuse_is_blamed_on_the_input():
    main = Flow(X)
    session = lichen.InferenceSession(serialize(main.give(main.add(main.inputs[0], constant(X)))))
    with pytest.raises(lichen.InputError, match=re.escape("[5] where the model declares [3]")):
        run(session, floats(5))


@pytest.mark.parametrize(("dtype", "zero_point"), [(np.int8, -7), (np.uint8, 131), (np.int16, 0)])
def test_reals_for_a_quantized_input_get_advice_that_works(dtype, zero_point):
    main = Flow(np.zeros(3, dtype))
    main.inputs[0].scale, main.inputs[0].zero_point = 0.013, zero_point
    content = serialize(main.give(*main.emit("DEQUANTIZE", main.inputs, [result()])))
    session = lichen.InferenceSession(content)
    (argument,) = session.get_inputs()
    details = LiteRT(content).interpreter.get_input_details()[0]
    assert (argument.scale, argument.zero_point) == details["quantization"]

    x = np.float32([0.5, -1.25, 1000])
    for given in (x, x.tolist()):
        with pytest.raises(
            lichen.InputError, match=f"scale 0.013 and zero point {zero_point}"
        ) as caught:
            session.run(None, {"t0": given})
    codes = eval(str(caught.value).split(" x with ")[1], {"numpy": np, "x": x})
    highest = (np.iinfo(dtype).max - zero_point) * 0.013
    np.testing.assert_allclose(run(session, codes)[0], x.clip(max=highest), atol=0.013 / 2)
