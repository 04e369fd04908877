"""The ways that a file stores its weights and names its operators, and damaged files."""

import contextlib
import io
import itertools
import math
import os
import threading
import zipfile

import flatbuffers
import lichen
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .flows import Flow, accumulator, bank, check_calls, initializer, like, number
from .graphs import assert_close, codes, constant, describe, floats, pack, result, run, serialize

X = floats(2, 6)
WEIGHTS = floats(5, 6)


def layer():
    """Its weights are buffer 1."""
    main = Flow(X)
    return describe(main.give(main.dense(main.inputs[0], constant(WEIGHTS))))


def check_layer(source, options=None):
    assert_close(run(lichen.InferenceSession(source, options), X)[0], X @ WEIGHTS.T)


def test_metadata():
    model = layer()
    model.description = "A layer"
    model.buffers += [schema.BufferT(list(data)) for data in (b"1.5.0\0\0\0", b"\4\0\0\0\1")]
    model.metadata = [schema.MetadataT("min_runtime_version", 2), schema.MetadataT("binary", 3)]
    described = lichen.InferenceSession(pack(model)).get_modelmeta()
    assert (described.format, described.description) == ("tflite", "A layer")
    assert described.format_metadata_map == {"description": "A layer"}
    assert described.custom_metadata_map == {"min_runtime_version": "1.5.0"}


@pytest.mark.parametrize("map_files", [False, True])
def test_a_zip_of_labels_may_follow(tmp_path, map_files):
    file = io.BytesIO(pack(layer()))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    check_calls(file.getvalue(), [X])
    (tmp_path / "model.zip").write_bytes(file.getvalue())
    check_layer(tmp_path / "model.zip", lichen.SessionOptions(map_files=map_files))


def test_string_constants():
    words = constant(np.array([b"", b"one", "木".encode(), b"\0\xff"], object))
    main = Flow(np.zeros(5, np.int32))
    content = serialize(main.give(main.gather(words, main.inputs[0])))
    check_calls(content, [np.int32([2, 0, 1, 1, 2])])
    output = run(lichen.InferenceSession(content), np.int32([3]))[0]
    assert output[0].encode(errors="surrogateescape") == b"\0\xff"


# ---- Weights outside the FlatBuffer


def with_weights_at(offset):
    model = layer()
    model.buffers[1] = schema.BufferT(offset=offset, size=WEIGHTS.nbytes)
    return pack(model).ljust(offset, b"\0") + WEIGHTS.tobytes()


def test_a_buffer_after_the_flatbuffer():
    check_calls(with_weights_at(4096), [X])
    check_layer(with_weights_at(4097))
    with pytest.raises(lichen.FormatError, match="cut short"):
        lichen.InferenceSession(with_weights_at(4096)[:-1])


def save_with_external_weights(folder, name, **fields):
    model = layer()
    weights = next(tensor for tensor in model.subgraphs[0].tensors if tensor.buffer)
    weights.buffer, weights.externalBuffer = 0, 0x8000_0001
    del model.buffers[1]
    model.externalBufferGroups = [schema.ExternalBufferGroupT(n) for n in ("unused", name)]
    defaults = {"id": 0x8000_0001, "group": 1, "offset": 64, "length": WEIGHTS.nbytes}
    model.externalBuffers = [schema.ExternalBufferT(**defaults | fields)]
    (folder / "weights.bin").write_bytes(bytes(64) + WEIGHTS.tobytes())
    (folder / "model.tflite").write_bytes(pack(model))
    return folder / "model.tflite"


def test_a_buffer_in_another_file(tmp_path):
    path = save_with_external_weights(tmp_path, "weights.bin")
    check_layer(path)
    with pytest.raises(lichen.FileError, match="open it by its path"):
        lichen.InferenceSession(path.read_bytes())


@pytest.mark.parametrize(
    ("name", "fields", "error", "message"),
    [
        ("absent.bin", {}, lichen.FileError, "absent.bin"),
        ("../weights.bin", {}, lichen.FormatError, "inside its own folder"),
        ("weights.bin", {"offset": 65}, lichen.FormatError, "cut short"),
        ("weights.bin", {"offset": 2**64 - 8}, lichen.FormatError, "cut short"),
        ("weights.bin", {"length": 8}, lichen.FormatError, "has 8 bytes; expected 120"),
        ("weights.bin", {"id": 7}, lichen.FormatError, "no external buffer"),
        ("weights.bin", {"packing": "tiled"}, lichen.UnsupportedError, "tiled"),
    ],
)
def test_faults_of_a_buffer_in_another_file(tmp_path, name, fields, error, message):
    with pytest.raises(error, match=message):
        lichen.InferenceSession(save_with_external_weights(tmp_path, name, **fields))


# ---- Sparse weights


def describe_level(size, segments, indices, width):
    if segments is None:
        return schema.DimensionMetadataT(schema.DimensionType.DENSE, size)
    kind, vector = getattr(schema.SparseIndexVector, width), getattr(schema, width + "T")
    sparse = schema.DimensionType.SPARSE_CSR
    return schema.DimensionMetadataT(sparse, 0, kind, vector(segments), kind, vector(indices))


def sparse(dense, formats, blocks=None, order=None, width="Int32Vector", **others):
    """`formats` has "d" or "s" for each level, and `blocks` maps axes to their blocks' sizes."""
    blocks = blocks or {}
    rank = dense.ndim
    order = order or list(range(rank + len(blocks)))
    pairs = [
        (size // blocks.get(axis, 1), blocks.get(axis, 1)) for axis, size in enumerate(dense.shape)
    ]
    places = [2 * axis for axis in range(rank)] + [2 * axis + 1 for axis in blocks]
    split = dense.reshape(list(itertools.chain(*pairs)))
    walked = np.moveaxis(split, [places[place] for place in order], range(len(order)))
    parts, levels = [walked], []
    for letter, size in zip(formats, walked.shape, strict=False):
        kept = [[i for i in range(size) if letter == "d" or part[i].any()] for part in parts]
        segments = np.cumsum([0, *map(len, kept)]).tolist() if letter == "s" else None
        levels.append(describe_level(size, segments, list(itertools.chain(*kept)), width))
        parts = [part[i] for part, indices in zip(parts, kept, strict=True) for i in indices]
    tensor = constant(np.array(parts, dense.dtype), **others)
    tensor.shape = dense.shape
    tensor.fields["sparsity"] = schema.SparsityParametersT(order, list(blocks), levels)
    return tensor


def thinned(array):
    return np.where(floats(*array.shape, seed=1) > 1, array, 0).astype(array.dtype)


def densified(tensor):
    main = Flow()
    output = result(tensor.dtype, tensor.shape, scale=tensor.scale)
    return serialize(main.give(*main.emit("DENSIFY", [tensor], [output])))


@pytest.mark.parametrize("width", ["Int32Vector", "Uint16Vector", "Uint8Vector"])
@pytest.mark.parametrize(
    ("shape", "formats", "blocks", "order"),
    [
        ((12, 16), "ds", None, None),
        ((12, 16), "ss", None, None),
        ((12, 16), "sd", None, [1, 0]),
        ((12, 16), "dsd", {1: 4}, None),
        ((12, 16), "dsdd", {0: 3, 1: 2}, None),
        ((6, 2, 3, 8), "ddds", None, None),
        ((8, 1, 1, 8), "dddsd", {0: 4}, None),
    ],
)
def test_sparse_weights(shape, formats, blocks, order, width):
    dense = thinned(floats(*shape))
    ((output,),) = check_calls(densified(sparse(dense, formats, blocks, order, width)), [])
    np.testing.assert_array_equal(output, dense)


def test_sparse_float16_weights():
    dense = thinned(floats(12, 16).astype(np.float16))
    main = Flow(floats(3, 16))
    halves = main.emit("DENSIFY", [sparse(dense, "ds")], [like(dense)])
    (weights,) = main.emit("DEQUANTIZE", halves, [result(shape=dense.shape)])
    check_calls(serialize(main.give(main.dense(main.inputs[0], weights))), [floats(3, 16)])


def test_sparse_int8_weights():
    dense = thinned(codes(np.int8, 12, 32))
    ((output,),) = check_calls(densified(sparse(dense, "dsd", {1: 16}, scale=0.5)), [])
    np.testing.assert_array_equal(output, dense)


@pytest.mark.parametrize(("formats", "blocks"), [("ds", None), ("dsd", {1: 4})])
def test_fully_connected_reads_sparse_weights_itself(formats, blocks):
    main = Flow(floats(3, 16))
    output = main.dense(main.inputs[0], sparse(thinned(floats(12, 16)), formats, blocks))
    check_calls(serialize(main.give(output)), [floats(3, 16)])


def test_sparse_weights_that_are_all_zeros():
    content = densified(sparse(np.zeros((3, 4), np.float32), "ds"))
    assert_close(run(lichen.InferenceSession(content))[0], np.zeros((3, 4), np.float32))


def test_faults_of_sparse_weights():
    tensor = sparse(thinned(floats(12, 16)), "ds")
    tensor.fields["sparsity"].dimMetadata[1].arrayIndices.values[0] = 16
    with pytest.raises(lichen.FormatError, match='"t0": its sparse form has invalid indices'):
        lichen.InferenceSession(densified(tensor))
    tensor.shape = (2**16, 2**16)
    with pytest.raises(lichen.LimitError, match="4 GiB"):
        lichen.InferenceSession(densified(tensor))


# ---- Operators that lichen lacks


def chain(*names, table=None):
    main = Flow(X)
    values = main.inputs
    for name in names:
        values = main.emit(name, values, [like(X)], table)
    return describe(main.give(*values))


def test_flex_operators_are_refused_by_name():
    with pytest.raises(lichen.UnsupportedError) as caught:
        lichen.InferenceSession(pack(chain("FlexErf", "FlexTensorListStack", "FlexErf")))
    for words in ("FlexErf", "FlexTensorListStack", "tf.lite.OpsSet.TFLITE_BUILTINS"):
        assert words in str(caught.value)


def test_an_unknown_builtin_is_refused_by_number():
    model = chain("ABS")
    model.operatorCodes[0].builtinCode, model.operatorCodes[0].deprecatedBuiltinCode = 999, 127
    with pytest.raises(lichen.UnsupportedError, match="builtin operator 999"):
        lichen.InferenceSession(pack(model))


def test_an_old_file_has_only_the_short_operator_number():
    model = layer()
    model.operatorCodes[0].builtinCode = 0
    check_calls(pack(model), [X])


@pytest.mark.parametrize("name", ["Shift", "FlexShift"])
@pytest.mark.parametrize("options_follow", [False, True])
def test_a_callers_operator(name, options_follow):
    model = chain(name, name, table=b"\3\4")
    content = pack(model)
    if options_follow:
        for node in model.subgraphs[0].operators:
            node.customOptions = None
            node.largeCustomOptionsOffset, node.largeCustomOptionsSize = 4096, 2
        content = pack(model).ljust(4096, b"\0") + b"\3\4"
    with pytest.raises(lichen.UnsupportedError, match=name):
        lichen.InferenceSession(content)
    options = lichen.SessionOptions()
    options.register_operator("", name, lambda node, x: x + node.attributes["custom_options"][1])
    assert_close(run(lichen.InferenceSession(content, options), X)[0], X + 8)


# ---- Damage


def looping():
    """A loop that a counter ends, with a choice and a variable in it."""
    count = np.int32(0)
    main, condition, body, arm = Flow(X), Flow(count, X), Flow(count, X), Flow(X)
    main.call_once(4)
    is_running = condition.less(condition.inputs[0], number(3, np.int32))
    chosen = body.choose(number(True, bool), (3, 3), body.inputs[1:], [X])
    return serialize(
        main.give(*main.loop(1, 2, number(0, np.int32), main.inputs[0])),
        condition.give(is_running),
        body.give(body.add(body.inputs[0], number(1, np.int32)), *chosen),
        arm.give(arm.increase(arm.handle("total"), arm.inputs[0])),
        initializer(total=X),
    )


def of_every_storage():
    main = Flow(np.zeros(2, np.int32))
    by_channel = constant(codes(np.int8, 3, 4), scale=[0.1, 0.2, 0.3])
    packed = constant(codes(np.int8, 5) >> 4, "int4", scale=0.5)
    blocks = sparse(thinned(floats(4, 4)), "dsd", {1: 2}, width="Uint8Vector")
    outputs = [main.emit("DEQUANTIZE", [each], [result()])[0] for each in (by_channel, packed)]
    outputs += main.emit("DENSIFY", [blocks], [result(shape=(4, 4))])
    words = constant(np.array([b"one", b"two"], object))
    return serialize(main.give(*outputs, main.gather(words, main.inputs[0])))


SOUND_MODELS = [bank, looping, of_every_storage, lambda: serialize(*accumulator())]


@contextlib.contextmanager
def patience(seconds):
    """Run options that end a loop which damage has made endless."""
    options = lichen.RunOptions()
    timer = threading.Timer(seconds, setattr, (options, "terminate", True))
    timer.start()
    yield options
    timer.cancel()


def make_feed(runner):
    feed = {}
    for argument in runner.get_inputs():
        shape = argument.saved_shape
        is_small = math.prod(filter(None, shape)) <= 10_000
        feed[argument.name] = np.zeros(shape if is_small else [1] * len(shape), int).tolist()
    return feed


def open_and_run(content):
    """Returns the message of lichen's error, if there is one. Any other exception is a fault."""
    try:
        session = lichen.InferenceSession(content, lichen.SessionOptions(intra_op_num_threads=1))
        session.get_modelmeta()
        runners = [session, *map(session.get_signature_runner, session.get_signature_list())]
        with patience(0.25) as options:
            for runner in runners * 2:
                runner.run(None, make_feed(runner), options)
    except lichen.Error as error:
        return str(error)
    return None


@pytest.mark.parametrize("make", SOUND_MODELS)
def test_every_truncation_is_refused(make):
    content = make()
    assert open_and_run(content) is None
    for size in range(8, len(content)):
        with pytest.raises(lichen.FormatError, match="cut short"):
            lichen.InferenceSession(content[:size])


@pytest.mark.parametrize("make", SOUND_MODELS)
def test_changed_bytes_give_an_error_or_a_result(make):
    content = make()
    random = np.random.default_rng(len(content))
    messages = set()
    for _ in range(int(os.environ.get("LICHEN_TEST_MUTATIONS", "1500"))):
        changed = bytearray(content)
        for place in random.integers(len(content), size=random.integers(1, 4)):
            changed[place] = random.choice([0, 1, 2, 255, changed[place] ^ 1, random.integers(256)])
        messages.add(open_and_run(changed))
    assert None in messages
    assert len(messages) > 50
    assert all(len(message) > 15 for message in messages - {None})


def test_nodes_that_share_their_boundaries_without_end_are_refused():
    class Shared(schema.BucketizeOptionsT):
        offset = None

        def Pack(self, builder):
            self.offset = self.offset or super().Pack(builder)
            return self.offset

    def bucketing(count):
        main = Flow(floats(2))
        table = schema.BucketizeOptionsT()
        for _ in range(count):
            main.emit("BUCKETIZE", main.inputs, [result(np.int32)], table)
        model = describe(main.give(main.inputs[0]))
        shared = Shared(boundaries=np.arange(100_000, dtype=np.float32))
        for node in model.subgraphs[0].operators:
            node.builtinOptions = shared
        return pack(model)

    assert open_and_run(bucketing(10)) is None
    with pytest.raises(lichen.LimitError, match="boundaries of its buckets"):
        lichen.InferenceSession(bucketing(50))


def test_tables_that_repeat_without_end_are_refused():
    """Each of many subgraphs is the same table, with as many tensors that are the same table."""
    builder = flatbuffers.Builder()

    def repeated(table, count=20_000):
        builder.StartVector(4, count, 4)
        for _ in range(count):
            builder.PrependUOffsetTRelative(table)
        return builder.EndVector()

    tensors = repeated(schema.TensorT().Pack(builder))
    schema.SubGraphStart(builder)
    schema.SubGraphAddTensors(builder, tensors)
    subgraphs = repeated(schema.SubGraphEnd(builder))
    schema.ModelStart(builder)
    schema.ModelAddVersion(builder, 3)
    schema.ModelAddSubgraphs(builder, subgraphs)
    builder.Finish(schema.ModelEnd(builder), b"TFL3")
    with pytest.raises(lichen.FormatError, match="tables repeat"):
        lichen.InferenceSession(builder.Output())
