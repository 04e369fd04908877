"""The StableHLO operators that LiteRT runs."""

import numpy as np
import pytest

from .graphs import Node, Subgraph, check, check_model, constant, fed, floats, options, result
from .schemes import assert_refused

COMBINERS = ["STABLEHLO_ADD", "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "STABLEHLO_MINIMUM"]


def check_with_body(name, inputs, chosen, combiner):
    pair, combined = [result(), result()], result()
    body = (
        Subgraph([Node(combiner, pair, [combined])], [combined], pair)
        if combiner
        else Subgraph([], pair[1:], pair)
    )
    output = result()
    check_model(Subgraph([Node(name, inputs, [output], chosen)], [output]), body)


def gather_options(within, collapsed, started, vector, sizes):
    return options(
        "StablehloGatherOptions",
        offsetDims=within,
        collapsedSliceDims=collapsed,
        startIndexMap=started,
        indexVectorDim=vector,
        sliceSizes=sizes,
    )


@pytest.mark.parametrize("name", COMBINERS)
def test_stablehlo_elementwise(name):
    check(name, [fed(floats(3, 5)), fed(floats(3, 5, seed=1))])


@pytest.mark.parametrize(
    ("low", "high", "interior"),
    [([1, 0], [2, 3], [0, 0]), ([0, 2], [1, 0], [2, 1]), ([-1, -2], [2, -1], [1, 2])],
)
def test_stablehlo_pad(low, high, interior):
    chosen = options(
        "StablehloPadOptions", edgePaddingLow=low, edgePaddingHigh=high, interiorPadding=interior
    )
    check("STABLEHLO_PAD", [fed(floats(4, 5)), constant(np.float32(7))], options=chosen)


@pytest.mark.parametrize("combiner", COMBINERS)
@pytest.mark.parametrize("spread", [[1, 1, 1], [1, 2, 1]])
def test_stablehlo_reduce_window(combiner, spread):
    chosen = options(
        "StablehloReduceWindowOptions",
        windowDimensions=[1, 3, 2],
        windowStrides=[1, 2, 1],
        baseDilations=spread,
        windowDilations=[1, 1, 2],
        padding=[0, 0, 1, 2, -1, 1],
        bodySubgraphIndex=1,
    )
    inputs = [fed(floats(2, 7, 8)), constant(np.float32([0.5]))]
    check_with_body("STABLEHLO_REDUCE_WINDOW", inputs, chosen, combiner)


@pytest.mark.parametrize(
    ("starts", "layout"),
    [
        ([[[0, 0], [1, 0], [2, 1]], [[0, 1], [1, 1], [9, 2]]], ([2, 3], [0], [1, 0], 2, [1, 2, 2])),
        ([[3], [0], [1]], ([0, 2], [1], [1], 1, [3, 1, 2])),
    ],
)
def test_stablehlo_gather(starts, layout):
    inputs = [fed(floats(3, 4, 2)), fed(np.int64(starts))]
    rank = np.ndim(starts) - 1 + len(layout[0])
    check("STABLEHLO_GATHER", inputs, [result(shape=(1,) * rank)], gather_options(*layout))


@pytest.mark.parametrize("combiner", [None, *COMBINERS])
def test_stablehlo_scatter(combiner):
    starts = np.int64([[[0, 2], [1, 0], [2, 1]], [[0, 1], [2, 0], [0, 9]]])
    chosen = options(
        "StablehloScatterOptions",
        updateWindowDims=[2, 3],
        insertedWindowDims=[0],
        scatterDimsToOperandDims=[1, 0],
        indexVectorDim=2,
        updateComputationSubgraphIndex=1,
    )
    inputs = [fed(floats(3, 4, 2)), fed(starts), fed(floats(2, 3, 2, 2))]
    check_with_body("STABLEHLO_SCATTER", inputs, chosen, combiner)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (([1], [], [0], 1, [1, 2]), "do not fit"),
        (([1], [0], [0], 5, [1, 2]), "axis 5 is out of range"),
        (([1], [0], [0], 1, [1, -2]), "lists -2"),
        (([1], [0], [0], 1, [1, 9]), "out of range"),
    ],
)
def test_invalid_stablehlo_gather(layout, message):
    inputs = [fed(floats(3, 4)), fed(np.int64([[0], [1]]))]
    assert_refused(message, "STABLEHLO_GATHER", inputs, gather_options(*layout))
