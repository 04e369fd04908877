"""Hash tables and other look-ups."""

import lichen
import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import TensorType

from .graphs import (
    Node,
    Subgraph,
    check,
    check_model,
    constant,
    fed,
    floats,
    ints,
    options,
    result,
    run,
    serialize,
)
from .schemes import assert_refused

WORDS = np.array([b"moss", b"", b"fern", b"moss", "flechte ü".encode()], object)
NUMBERS = np.array([5, -7, 2**40, 11, 5], np.int64)


def table_node(table_id, keys, values):
    key_type, value_type = (getattr(TensorType, t.type_name.upper()) for t in (keys, values))
    chosen = options("HashtableOptions", tableId=table_id, keyDtype=key_type, valueDtype=value_type)
    return Node("HASHTABLE", [], [result("resource", (1,))], chosen)


def table_model(keys, values, wanted, fallback, filled_id=1):
    """Fills a table on the first call, twice, and then searches and measures it."""
    filled, read = table_node(filled_id, keys, values), table_node(1, keys, values)
    found, size = result(values.dtype, wanted.shape), result(np.int64)
    reading = [
        Node("CALL_ONCE", [], [], options("CallOnceOptions", initSubgraphIndex=1)),
        read,
        Node("HASHTABLE_FIND", [*read.outputs, wanted, fallback], [found]),
        Node("HASHTABLE_SIZE", read.outputs, [size]),
    ]
    filling = [
        filled,
        Node("HASHTABLE_IMPORT", [*filled.outputs, keys, values], []),
        Node("HASHTABLE_IMPORT", [*filled.outputs, keys, constant(values.data[::-1])], []),
    ]
    return Subgraph(reading, [found, size]), Subgraph(filling, [], inputs=[])


def test_table_of_numbers_by_word():
    wanted = fed(
        np.array([[b"fern", b"oak", b""], [b"moss", "flechte ü".encode(), b"mos"]], object)
    )
    check_model(
        *table_model(constant(WORDS), constant(NUMBERS), wanted, constant(np.int64([-1]))), calls=2
    )


def test_table_of_words_by_number():
    wanted, fallback = fed(np.int64([2**40, 0, 5, -7, 11])), constant(np.array([b"?"], object))
    check_model(*table_model(constant(NUMBERS), constant(WORDS), wanted, fallback), calls=2)


def test_tables_that_share_their_keys_without_end_are_refused():
    keys = constant(np.zeros(100_000, np.int8))
    nodes = []
    for table_id in range(50):
        table = table_node(table_id, keys, keys)
        nodes += [table, Node("HASHTABLE_IMPORT", [*table.outputs, keys, keys], [])]
    lichen.InferenceSession(serialize(Subgraph(nodes[:20], [keys])))
    with pytest.raises(lichen.LimitError, match="keys of the model's hash tables"):
        lichen.InferenceSession(serialize(Subgraph(nodes, [keys])))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"filled_id": 2}, "nothing in the model fills table 1"),
        ({"keys": constant(NUMBERS[:3])}, "vectors of one length"),
        ({"keys": constant(floats(5))}, "expected strings or integers"),
        ({"wanted": fed(np.int32([1]))}, "the input is int32, but the keys are int64"),
        ({"fallback": ints(1)}, "expected the same type"),
    ],
)
def test_invalid_table(changes, message):
    parts = {
        "keys": constant(NUMBERS),
        "values": constant(WORDS),
        "wanted": fed(NUMBERS),
        "fallback": constant(WORDS[:1]),
    } | changes
    with pytest.raises(lichen.Error, match=message):
        run(lichen.InferenceSession(serialize(*table_model(**parts))), parts["wanted"].data)


@pytest.mark.parametrize(
    "rows",
    [floats(5), floats(5, 2, 3), NUMBERS, WORDS],
    ids=["numbers", "blocks", "integers", "words"],
)
@pytest.mark.parametrize("make", [constant, fed])
def test_hashtable_lookup(rows, make):
    inputs = [
        fed(np.int32([40, -11, 3, 1234, 0, 2000, -50])),
        make(np.int32([-11, 0, 7, 40, 1234])),
        constant(rows),
    ]
    check("HASHTABLE_LOOKUP", inputs, [result(rows.dtype), result(np.uint8)])


def test_hashtable_lookup_needs_a_row_for_each_key():
    inputs = [fed(np.int32([1])), ints(1, 2, 3), constant(floats(2, 4))]
    assert_refused("a row for each", "HASHTABLE_LOOKUP", inputs, None, [result(), result(np.uint8)])


def sparse_operands(places, dense_shape):
    weights = fed(np.float32([1, 2, 4, 0.5, 3]))
    return [
        fed(np.int32([1, 3, 0, 3, 5])),
        fed(np.int32(places)),
        ints(*dense_shape),
        weights,
        constant(floats(6, 3, 2)),
    ]


@pytest.mark.parametrize("combiner", [0, 1, 2])
@pytest.mark.parametrize(
    ("places", "dense_shape"),
    [
        ([[0, 0], [0, 1], [2, 0], [2, 2], [3, 0]], (5, 3)),
        ([[0, 1, 0], [0, 1, 1], [0, 1, 2], [1, 0, 0], [2, 1, 0]], (3, 2, 3)),
        ([[0], [1], [2], [3], [4]], (5,)),
    ],
)
def test_embedding_lookup_sparse(combiner, places, dense_shape):
    chosen = options("EmbeddingLookupSparseOptions", combiner=combiner)
    check("EMBEDDING_LOOKUP_SPARSE", sparse_operands(places, dense_shape), [result()], chosen)


@pytest.mark.parametrize(
    ("places", "dense_shape", "message"),
    [
        ([[0, 0]] * 4, (5, 3), "the indices"),
        ([[9, 0]] * 5, (5, 3), "out of range"),
        ([[0, 0]] * 5, (-5, 3), "-5"),
    ],
)
def test_invalid_embedding_lookup_sparse(places, dense_shape, message):
    assert_refused(
        message, "EMBEDDING_LOOKUP_SPARSE", sparse_operands(places, dense_shape), None, [result()]
    )
