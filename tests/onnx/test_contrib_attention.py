"""ONNX Runtime's attention operators, against ONNX Runtime."""

import lichen
import numpy as np
import pytest
from onnx import TensorProto

from .contrib_graphs import check, check_half, contrib, ints32, rotary_tables, run_both
from .graphs import assert_close, floats, ints, open_model, open_oracle

BATCH, LENGTH, HEADS, SIZE = 2, 5, 4, 16
WIDTH = HEADS * SIZE


def masks(total):
    raw = (floats(BATCH, LENGTH, total) > -0.5).astype(np.int32)
    raw[..., 0] = 1
    return {
        "none": None,
        "ends": ints32(total, 3),
        "ends and starts": ints32(total, 4, 0, 0),
        "packed lengths": ints32(total, 3, 0, LENGTH, 2 * LENGTH, 0, total, 2 * total),
        "keys": raw[:, 0].copy(),
        "queries and keys": raw,
    }


def projection(width=3 * WIDTH):
    return [floats(BATCH, LENGTH, 24), floats(24, width) / 5, floats(width)]


@pytest.mark.parametrize("mask", masks(LENGTH))
@pytest.mark.parametrize("past", [0, 3])
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_attention(mask, past, unidirectional):
    state = floats(2, BATCH, HEADS, past, SIZE) if past else None
    inputs = [*projection(), masks(LENGTH + past)[mask], state]
    check("Attention", inputs, 2, num_heads=HEADS, unidirectional=unidirectional)


@pytest.mark.parametrize("unidirectional", [0, 1])
def test_attention_with_padding_on_the_left(unidirectional):
    # A mild filter keeps the digits of the rows that have only masked keys.
    options = {"unidirectional": unidirectional, "mask_filter_value": -20.0}
    check("Attention", [*projection(), ints32(5, 4, 2, 1)], num_heads=HEADS, **options)


def test_a_mask_of_rank_four_is_cut_to_the_lengths_at_hand():
    square = np.tril(np.ones((BATCH, 1, 12, 12), np.int32))
    past = floats(2, BATCH, HEADS, 3, SIZE)
    proto, feed = contrib("Attention", [*projection(), square, past], 2, num_heads=HEADS)
    results = open_model(proto).run(None, feed)
    causal = contrib("Attention", [*projection(), None, past], 2, num_heads=HEADS, unidirectional=1)
    assert_close(results, run_both(*causal)[1])


@pytest.mark.parametrize("shape", [(BATCH, HEADS), (1, HEADS), (BATCH, 1)])
def test_attention_with_a_bias_and_narrow_values(shape):
    inputs = [*projection(2 * WIDTH + 8), ints32(5, 2), None, floats(*shape, LENGTH, LENGTH)]
    sizes = [WIDTH, WIDTH, 8]
    options = {"qkv_hidden_sizes": sizes, "scale": 0.4, "mask_filter_value": -2.0}
    check("Attention", inputs, stored=True, num_heads=HEADS, **options)


def queries_keys_values(length=LENGTH, groups=HEADS, batch=BATCH, seed=0):
    widths = [WIDTH, groups * SIZE, groups * SIZE]
    return [floats(batch, length, width, seed=seed + i) for i, width in enumerate(widths)]


def caches(length, groups=HEADS, batch=BATCH):
    return [floats(batch, groups, length, SIZE, seed=seed) for seed in (5, 6)]


@pytest.mark.parametrize("mask", ["none", "ends", "keys", "queries and keys"])
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_multi_head_with_a_past(mask, unidirectional):
    total = LENGTH + 3
    bias = floats(1, HEADS, LENGTH, total)
    inputs = [*queries_keys_values(), floats(3 * WIDTH), masks(total)[mask], bias, *caches(3)]
    check("MultiHeadAttention", inputs, 3, num_heads=HEADS, unidirectional=unidirectional)


def test_multi_head_across_sequences():
    query = floats(BATCH, 3, WIDTH)
    inputs = [query, floats(BATCH, 7, WIDTH), floats(BATCH, 7, 8), floats(2 * WIDTH + 8)]
    check("MultiHeadAttention", inputs, num_heads=HEADS)
    check("MultiHeadAttention", [query, *caches(7), floats(3 * WIDTH)], num_heads=HEADS)


def test_multi_head_gives_its_scores():
    inputs = [*queries_keys_values(), None, None, None, *caches(3)]
    proto, feed = contrib("MultiHeadAttention", inputs, 4, num_heads=HEADS)
    proto.graph.output[3].type.tensor_type.elem_type = TensorProto.FLOAT
    assert_close(*run_both(proto, feed))


@pytest.mark.parametrize("first_packed", [0, 1])
def test_multi_head_with_packed_operands(first_packed):
    parts = queries_keys_values()
    heads = [part.reshape(BATCH, LENGTH, HEADS, SIZE) for part in parts[first_packed:]]
    inputs = [*parts[:first_packed], np.stack(heads, axis=3)]
    proto, feed = contrib("MultiHeadAttention", inputs, num_heads=HEADS)
    expected = run_both(*contrib("MultiHeadAttention", parts, num_heads=HEADS))[1]
    assert_close(open_model(proto).run(None, feed), expected)


@pytest.mark.parametrize("interleaved", [0, 1])
@pytest.mark.parametrize("shape", [(BATCH, LENGTH, WIDTH), (BATCH, HEADS, LENGTH, SIZE)])
@pytest.mark.parametrize("positions", [ints(3), ints([4, 0, 1, 9, 2], [1, 2, 3, 4, 5])])
@pytest.mark.parametrize("rotated", [0, 8])
def test_rotary_embedding(interleaved, shape, positions, rotated):
    options = {"num_heads": HEADS, "rotary_embedding_dim": rotated} if rotated else {}
    inputs = [floats(*shape), positions, *rotary_tables(10, (rotated or SIZE) // 2)]
    check("RotaryEmbedding", inputs, interleaved=interleaved, **options)


GROUPS = {"num_heads": HEADS, "kv_num_heads": 2}


def group_query_inputs(length, past, lengths, total, *, packed=False, seed=0):
    parts = queries_keys_values(length, 2, len(lengths), seed)
    if packed:
        parts = [np.concatenate(parts, axis=2), None, None]
    return [*parts, *past, ints32(*lengths) - 1, np.array(total, np.int32), *rotary_tables(32, 8)]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"do_rotary": 1},
        {"do_rotary": 1, "rotary_interleaved": 1, "scale": 0.3},
        {"local_window_size": 3, "softcap": 1.5},
        {"smooth_softmax": 1},
    ],
    ids=str,
)
def test_group_query_decodes_with_its_own_cache(packed, options):
    def inputs_of(length, past, total):
        return group_query_inputs(length, past, [total], total, packed=packed, seed=total)

    pasts = [caches(0, 2, 1)] * 2
    proto, _ = contrib("GroupQueryAttention", inputs_of(1, pasts[0], 1), 3, **GROUPS, **options)
    sessions = [open_model(proto), open_oracle(proto.SerializeToString())]
    total = 0
    for length in [6, 1, 1, 3, 1]:
        total += length
        feeds = [contrib("GroupQueryAttention", inputs_of(length, p, total))[1] for p in pasts]
        results = [session.run(None, feed) for session, feed in zip(sessions, feeds, strict=True)]
        assert_close(*results)
        pasts = [result[1:] for result in results]


@pytest.mark.parametrize("room", [7, 12])
def test_group_query_with_a_length_for_each_sequence(room):
    inputs = group_query_inputs(1, caches(room, 2), [8, 4], 8)
    proto, feed = contrib("GroupQueryAttention", inputs, 3, do_rotary=1, **GROUPS)
    session, oracle = open_model(proto), open_oracle(proto.SerializeToString())
    for lengths in [(8, 4), (1, 8), (6, 8)]:
        feed["x5"] = ints32(*lengths) - 1
        results, expected = session.run(None, feed), oracle.run(None, feed)
        # What a cache holds past a sequence's end is unspecified.
        for cache in [*results[1:], *expected[1:]]:
            for row, length in zip(cache, lengths, strict=True):
                row[:, length:] = 0
        assert_close(results, expected)


def test_group_query_with_a_padded_prompt():
    inputs = group_query_inputs(LENGTH, [None, None], [LENGTH, 3], LENGTH)
    results, expected = run_both(*contrib("GroupQueryAttention", inputs, 3, do_rotary=1, **GROUPS))
    assert_close([results[0][0], results[0][1, :3]], [expected[0][0], expected[0][1, :3]])


def test_group_query_with_a_padded_chunk():
    inputs = [*group_query_inputs(3, caches(9, 2), [7, 4], 7), *[None] * 7, ints32(3, 2)]
    results, expected = run_both(*contrib("GroupQueryAttention", inputs, 3, do_rotary=1, **GROUPS))
    assert_close([results[0][0], results[0][1, :2]], [expected[0][0], expected[0][1, :2]])


@pytest.mark.parametrize("past", [0, 4])
def test_group_query_with_positions_a_bias_and_sinks(past):
    total = past + 3
    inputs = group_query_inputs(3, caches(past, 2, 1), [total], total)
    extras = [ints([7, 2, 20]), floats(1, HEADS, 3, total), floats(HEADS)]
    check("GroupQueryAttention", [*inputs, *extras], 3, do_rotary=1, **GROUPS)


def test_group_query_in_both_directions():
    inputs = group_query_inputs(3, caches(4, 2, 1), [7], 7)
    check("GroupQueryAttention", inputs, 3, causal=0, **GROUPS)


def test_float16():
    past = floats(2, BATCH, HEADS, 3, SIZE)
    check_half("Attention", [*projection(), ints32(8, 5), past], 2, num_heads=HEADS)
    inputs = [*queries_keys_values(), floats(3 * WIDTH), None, None, *caches(3)]
    check_half("MultiHeadAttention", inputs, 3, num_heads=HEADS)
    inputs = group_query_inputs(1, caches(4, 2), [5, 5], 5)
    check_half("GroupQueryAttention", inputs, 3, do_rotary=1, **GROUPS)


def decoding(lengths=(5, 5), total=5, past=None):
    return group_query_inputs(1, past or caches(4, 2), lengths, total)


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("Attention", projection(), {"num_heads": 5}, "5 heads do not divide"),
        ("Attention", projection(), {}, "num_heads"),
        ("Attention", projection(100), {"num_heads": 1}, "99 of 100"),
        ("Attention", projection(), {"num_heads": 1, "qkv_hidden_sizes": [-1, 1, 9]}, "do not fit"),
        ("Attention", [*projection(), ints32(1, 2, 3)], {"num_heads": 4}, "3 lengths"),
        ("Attention", projection(), {"num_heads": 4, "do_rotary": 1}, "not supported"),
        ("MultiHeadAttention", queries_keys_values()[:2], {"num_heads": 4}, "input 2"),
        ("GroupQueryAttention", decoding(lengths=(9, 5)), GROUPS, "index 8 is out of range"),
        ("GroupQueryAttention", decoding(total=-1), GROUPS, "total length"),
        ("GroupQueryAttention", decoding(past=caches(4, 3)), GROUPS, "shape"),
        ("RotaryEmbedding", [floats(1, 5, 8), ints(7), *rotary_tables(9, 4)], {}, "out of range"),
    ],
)
def test_bad_nodes_are_named(name, inputs, attributes, cause):
    proto, feed = contrib(name, inputs, **attributes)
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        open_model(proto).run(None, feed)
