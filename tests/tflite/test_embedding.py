"""Looking up the rows of a table."""

import numpy as np
import pytest

from .graphs import check, codes, constant, fed, floats, result
from .schemes import assert_refused, blockwise_model, check_file, model_of, steps_of

IDS = fed(np.int32([3, 0, 49, 3, 17]))


@pytest.mark.parametrize("shape", [(50, 8), (50, 2, 3)])
@pytest.mark.parametrize("ids", [IDS, fed(np.int32([]))])
def test_embedding_lookup(shape, ids):
    check("EMBEDDING_LOOKUP", [ids, constant(floats(*shape))], [result()])


@pytest.mark.parametrize(("dtype", "bits"), [(np.int8, 8), ("int4", 4), ("int2", 2)])
@pytest.mark.parametrize("scale", [0.03, np.linspace(0.01, 0.2, 50)])
@pytest.mark.parametrize("output", [np.float32, np.float16])
def test_embedding_lookup_dequantises(dtype, bits, scale, output):
    table = constant(codes(np.int8, 50, 3, 4) >> (8 - bits), dtype, scale=scale)
    check("EMBEDDING_LOOKUP", [IDS, table], [result(output)])


def test_embedding_lookup_of_signed_codes_declared_as_uint8():
    check("EMBEDDING_LOOKUP", [IDS, constant(codes(np.uint8, 50, 4), scale=0.1)], [result()])


def test_embedding_lookup_keeps_codes():
    table = constant(codes(np.int8, 50, 4), scale=0.1, zero_point=3)
    check("EMBEDDING_LOOKUP", [IDS, table], [result(np.int8, scale=0.1, zero_point=3)])


@pytest.mark.parametrize(("dtype", "bits"), [("int4", 4), ("int2", 2)])
def test_embedding_lookup_with_a_scale_for_each_block(dtype, bits):
    table = constant(codes(np.int8, 50, 96) >> (8 - bits), dtype)
    check_file(*blockwise_model("EMBEDDING_LOOKUP", [IDS, table], table, 32))


def test_embedding_lookup_converts_only_the_rows():
    table = constant(codes(np.int8, 5000, 64), scale=np.linspace(0.01, 0.2, 5000))
    steps = steps_of(*model_of("EMBEDDING_LOOKUP", [IDS, table], [result()], None))
    assert 0 < sum(step.flops for step in steps) < table.data.size


@pytest.mark.parametrize(
    ("message", "ids", "shape"),
    [
        ("index.* 7", [7], (7, 2)),
        ("index.* -1", [-1], (7, 2)),
        ("list of rows has", [[1]], (7, 2)),
        ("table has", [1], (7,)),
    ],
)
def test_embedding_lookup_refuses(message, ids, shape):
    inputs = [fed(np.int32(ids)), constant(floats(*shape))]
    assert_refused(message, "EMBEDDING_LOOKUP", inputs, None)
