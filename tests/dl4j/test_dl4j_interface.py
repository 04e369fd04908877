"""What a model declares, and its options: releases, streaming and the normaliser."""

import json
import warnings
import zipfile

import lichen
import numpy as np
import pytest

from .archives import (
    FIXTURES,
    LAYERS,
    dense,
    fixture,
    model,
    open_model,
    pack,
    run,
    stack,
    unpack,
    word,
    write_vector,
)

RELEASES = sorted(folder.name for folder in FIXTURES.iterdir() if folder.is_dir())


def whole_sequence_models(release):
    paths = sorted((FIXTURES / release).glob("*.zip"))
    return [path for path in paths if not path.stem.endswith("_stream")]


def example(path):
    return np.load(path.with_suffix(".npz"))


def fields_of(session):
    return session.get_modelmeta().format_metadata_map


# ---- Declarations


def fits(declared, array):
    return not declared.shape or (
        len(declared.shape) == array.ndim
        and all(
            size == found or not isinstance(size, int)
            for size, found in zip(declared.shape, array.shape, strict=True)
        )
    )


@pytest.mark.parametrize("release", RELEASES)
def test_outputs_have_the_declared_shapes(release):
    for path in whole_sequence_models(release):
        arrays = example(path)
        for index, output in enumerate(open_model(path, dl4j_version=release).get_outputs()):
            assert fits(output, arrays[f"output{index}"]), path.stem


@pytest.mark.parametrize(
    ("name", "given", "gives"),
    [
        ("dense", ["batch", int], ["batch", int]),
        ("lstm", ["batch", int, "time"], ["batch", int, "time"]),
        ("lstm_nwc_masked", ["batch", "time", int], ["batch", "time", int]),
        ("densenet_swish", ["batch", int, "height", "width"], ["batch", int]),
        ("lenet_nhwc", ["batch", "height", "width", int], ["batch", int]),
        ("embedding_sequence", ["batch", "time"], ["batch", int, "time"]),
    ],
)
def test_dimensions_are_numbers_or_names(name, given, gives):
    session = open_model(fixture(name))
    for declared, expected in [(session.get_inputs()[0], given), (session.get_outputs()[0], gives)]:
        assert [int if isinstance(size, int) else size for size in declared.shape] == expected


def test_a_stack_names_its_ports_and_layers():
    layers = dense(2, 2, layerName="hidden"), dense(2, 1)
    session = open_model(model(stack(*layers), [1, 0, 0, 2, 0, 0, 1, 1, 0.5]))
    assert [(port.name, port.shape) for port in session.get_inputs()] == [("input", ["batch", 2])]
    assert [(port.name, port.shape) for port in session.get_outputs()] == [("output", ["batch", 1])]
    assert session.get_overridable_initializers() == []
    assert session.get_modelmeta().format == "dl4j"
    assert fields_of(session)["network"] == "MultiLayerNetwork"
    results = session.run(["hidden", "layer1", "output"], {"input": np.float32([[1, 2]])})
    assert [result.tolist() for result in results] == [[[1, 4]], [[5.5]], [[5.5]]]


def test_merged_inputs_all_learn_their_rank():
    lstm = dense(2, 1) | {"@class": LAYERS + "LSTM"}
    configuration = {
        "networkInputs": ["a", "b"],
        "networkOutputs": ["lstm"],
        "vertexInputs": {"merge": ["a", "b"], "lstm": ["merge"]},
        "vertices": {
            "merge": {"MergeVertex": {}},
            "lstm": {"LayerVertex": {"layerConf": {"layer": lstm}}},
        },
    }
    session = open_model(model(configuration, np.zeros(16)))
    assert [port.shape for port in session.get_inputs()] == [["batch", "features", "time"]] * 2
    assert [port.name for port in session.get_overridable_initializers()] == ["a_mask", "b_mask"]


def test_flattened_pictures_may_come_either_way():
    sizes = {"inputHeight": 2, "inputWidth": 3, "numChannels": 1}
    padding = {"@class": LAYERS + "ZeroPaddingLayer", "padding": [0, 1, 0, 0]}
    session = open_model(
        model(stack(padding, inputPreProcessors={"0": {"feedForwardToCnn": sizes}}))
    )
    assert session.get_inputs()[0].shape == ["batch", 1, 2, 3]
    x = np.arange(6, dtype=np.float32)
    for shape in [(1, 6), (1, 1, 2, 3)]:
        assert run(session, x.reshape(shape)).tolist() == [[[[0, 1, 2], [3, 4, 5], [0, 0, 0]]]]
    with pytest.raises(lichen.InputError, match=r"shape \[1, 5\]; expected \[batch, 6\]"):
        run(session, x[None, :5])


def test_a_mask_lasts_for_one_run_and_must_fit():
    path = fixture("lstm_masked")
    session, arrays = open_model(path), example(path)
    name = session.get_inputs()[0].name
    unmasked = run(session, arrays["input0"])
    masked = session.run(None, {name: arrays["input0"], f"{name}_mask": arrays["mask0"]})[0]
    assert not np.allclose(masked, unmasked)
    np.testing.assert_array_equal(run(session, arrays["input0"]), unmasked)
    with pytest.raises(lichen.InputError, match="the mask has shape"):
        session.run(None, {name: arrays["input0"], f"{name}_mask": arrays["mask0"][:, 1:]})


@pytest.mark.parametrize("index", [-1, 1000])
def test_an_embedding_refuses_an_index_out_of_range(index):
    with pytest.raises(lichen.InputError, match=str(index)):
        run(open_model(fixture("embedding")), np.float32([[index]]))


# ---- The archive as users save it again


@pytest.mark.parametrize("folder", ["", "my model/"])
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_model_that_was_zipped_again(folder, compression):
    path = fixture("lenet")
    members = unpack(path)
    members["configuration.json"] = b"\xef\xbb\xbf" + members["configuration.json"].replace(
        b"\n", b"\r\n"
    )
    moved = {"__MACOSX/._configuration.json": b"\0"} | {
        folder + name: member for name, member in members.items()
    }
    x = example(path)["input0"]
    np.testing.assert_array_equal(
        run(open_model(pack(moved, compression)), x), run(open_model(path), x)
    )


# ---- Releases


@pytest.mark.parametrize("name", ["parameter_order", "densenet_swish", "vertices_of_vectors"])
def test_the_order_of_a_graph_is_worked_out_as_dl4j_does(name):
    path = fixture(name)
    members, arrays = unpack(path), example(path)
    configuration = json.loads(members["configuration.json"])
    del configuration["topologicalOrderStr"]
    session = open_model(pack(members | {"configuration.json": json.dumps(configuration)}))
    np.testing.assert_equal(results_of(session, arrays), results_of(open_model(path), arrays))


def test_an_ambiguous_layout_is_warned_of_until_the_release_is_named():
    path = fixture("conv1d", "1.0.0-beta7")
    x = example(path)["input0"]
    message = r'layer ".+" \(Convolution1D.*order of the weights.*dl4j_version \(--dl4j-version\)'
    with pytest.warns(lichen.ModelWarning, match=message):
        guessed = run(open_model(path), x)
    np.testing.assert_array_equal(run(open_model(path, dl4j_version="beta7"), x), guessed)
    assert not np.allclose(run(open_model(path, dl4j_version="1.0.0-m1.1"), x), guessed)


def results_of(session, arrays):
    feed = {}
    for index, port in enumerate(session.get_inputs()):
        feed[port.name] = arrays[f"input{index}"]
        if f"mask{index}" in arrays:
            feed[f"{port.name}_mask"] = arrays[f"mask{index}"]
    return session.run(None, feed)


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_is_never_guessed_in_silence(release):
    doubtful = []
    for path in whole_sequence_models(release):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            session = open_model(path)
        if caught:
            doubtful.append(path.stem)
        else:
            named, arrays = open_model(path, dl4j_version=release), example(path)
            np.testing.assert_equal(
                results_of(session, arrays), results_of(named, arrays), path.stem
            )
    kinds = ("average_pooling", "conv1d", "deconv2d", "locally_connected2d")
    assert [name for name in doubtful if not name.startswith(kinds)] == []


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ("0.9.1", "is 0.9.1, but the file was saved by Deeplearning4j 1.0.0-M2.1"),
        ("2", "no release"),
    ],
)
def test_a_wrong_release(version, message):
    with pytest.raises(lichen.ArgumentError, match=message):
        open_model(fixture("dense"), dl4j_version=version)


def test_the_oldest_batch_norm_lacks_its_statistics():
    norm = {"batchNormalization": {"nin": 2, "nout": 2}}
    output = {
        "output": {"nin": 2, "nout": 1, "activationFunction": "tanh", "customLossFunction": None}
    }
    with pytest.raises(lichen.UnsupportedError, match="no batch-norm statistics"):
        open_model(model(stack(norm, output), np.ones(7)))


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("BINARY", [0.5, 0.880797]), ("RECTIFIED", [0, 2]), ("SOFTMAX", [0.119203, 0.880797])],
)
@pytest.mark.parametrize(("release", "visible_bias"), [("0.6.0", []), ("0.9.1", [9])])
def test_boltzmann_machines(unit, expected, release, visible_bias):
    machine = {"RBM": {"nin": 1, "nout": 2, "hiddenUnit": unit}}
    vector = write_vector([1, 3, -1, -1, *visible_bias], mode="JAVACPP")
    content = model(stack(machine), **{"coefficients.bin": vector})
    result = run(open_model(content, dl4j_version=release), np.float32([[1]]))
    np.testing.assert_allclose(result, [expected], atol=1e-6)


# ---- Streaming


@pytest.mark.parametrize("name", ["lstm", "simple_rnn", "lstm_half"])
def test_steps_give_what_the_whole_sequence_does(name):
    path = fixture(name)
    x = example(path)["input0"]
    whole = run(open_model(path), x)
    session = open_model(path, stream=True)
    for _ in range(2):
        steps = [run(session, x[:, :, time]) for time in range(x.shape[2])]
        tolerance = 10 * np.finfo(x.dtype).eps
        np.testing.assert_allclose(np.stack(steps, axis=2), whole, atol=tolerance, strict=True)
        session.reset_state()


def test_the_batch_changes_only_after_a_reset():
    path = fixture("lstm")
    x = example(path)["input0"]
    session = open_model(path, stream=True)
    run(session, x)
    with pytest.raises(lichen.InputError, match=r"batch has size 1, but the state .* reset"):
        run(session, x[:1])
    session.reset_state()
    np.testing.assert_array_equal(run(session, x[:1]), run(open_model(path), x[:1]))


@pytest.mark.parametrize("name", ["bidirectional", "graves_bidirectional"])
def test_a_bidirectional_layer_cannot_stream(name):
    with pytest.raises(lichen.UnsupportedError, match="bidirectional layer cannot stream"):
        open_model(fixture(name), stream=True)


# ---- The normaliser

HEADER = word("NORMALIZER") + (1).to_bytes(4)


def with_normalizer(content):
    return model(stack(dense(2, 2)), [1, 0, 0, 1, 0, 0], **{"normalizer.bin": content})


def test_the_normalizer_is_shown_and_applied_only_on_request():
    statistics = write_vector([1, 2]) + write_vector([3, 6])
    bounds = np.array([-1, 1], ">f8").tobytes()
    content = with_normalizer(HEADER + word("MIN_MAX") + b"\0" + bounds + statistics)
    session, x = open_model(content), np.float32([[3, 3]])
    assert fields_of(session)["normalizer"] == "NormalizerMinMaxScaler to [-1, 1], 2 features"
    assert run(session, x).tolist() == [[3, 3]]
    assert run(open_model(content, normalize=True), x).tolist() == [[1, -0.5]]


def test_asking_for_a_normalizer_that_is_not_there():
    with pytest.raises(lichen.ArgumentError, match="holds no normaliser"):
        open_model(fixture("dense"), normalize=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xac\xed\x00\x05sr", "serialised Java object"),
        (HEADER + word("CUSTOM") + word("com.example.Mine"), "com.example.Mine"),
        (HEADER + word("STANDARDIZE") + b"\0" + write_vector([1, 2]), "cut short"),
    ],
    ids=["java", "custom", "short"],
)
def test_an_unreadable_normalizer_matters_only_on_request(content, message):
    with pytest.warns(lichen.ModelWarning, match=message):
        open_model(with_normalizer(content))
    with pytest.raises(lichen.Error, match=f"normaliser cannot be read: .*{message}"):
        open_model(with_normalizer(content), normalize=True)


@pytest.mark.parametrize(
    ("case", "usual", "alias"),
    [
        ("conv1d", "Convolution1DLayer", "Convolution1D"),
        ("conv2d", "ConvolutionLayer", "Convolution2D"),
        ("pooling1d", "Subsampling1DLayer", "Pooling1D"),
        ("pooling2d", "SubsamplingLayer", "Pooling2D"),
    ],
)
def test_a_subclass_that_only_renames_a_layer_gives_its_results(case, usual, alias):
    path = fixture(case)
    members = unpack(path)
    text = members["configuration.json"].decode()
    members["configuration.json"] = text.replace(f'{LAYERS}{usual}"', f'{LAYERS}{alias}"')
    assert f'{alias}"' in members["configuration.json"]
    actual = run(open_model(pack(members), dl4j_version="M2.1"), example(path)["input0"])
    expected = example(path)["output0"]
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5 * np.abs(expected).max())
