"""Tree ensembles, against ONNX Runtime."""

from collections import defaultdict

import lichen
import numpy as np
import pytest
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

from ..support import published_folder
from .graphs import assert_close, open_oracle
from .ml_graphs import TRANSFORMS, assert_rejected, check, ml_model, run, run_oracle

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
FEATURES = 5
# Few enough that features often equal thresholds.
NUMBERS = [-np.inf, -2, -1, -0.0, 0.0, 0.5, 1, 2, 3, np.inf]


def features(rows, dtype=np.float32):
    choices = [*NUMBERS, np.nan, 1 + 1e-12] if np.dtype(dtype).kind == "f" else range(-3, 4)
    return np.random.default_rng(rows).choice(choices, (rows, FEATURES)).astype(dtype)


def named_trees(prefix, targets_of, trees=11, depth=5, weights=(-1, 1)):
    """Random trees. `targets_of` gives the targets of a leaf from a random generator."""
    random = np.random.default_rng(trees)
    lists = defaultdict(list)
    for tree in range(trees):
        depths = [0]
        for number, level in enumerate(depths):
            is_leaf = level == depth or random.random() < 0.15
            children = (0, 0) if is_leaf else (len(depths), len(depths) + 1)
            depths += [] if is_leaf else [level + 1] * 2
            node = {
                "treeids": tree,
                "nodeids": number,
                "modes": "LEAF" if is_leaf else str(random.choice(MODES)),
                "featureids": int(random.integers(FEATURES)),
                "values": float(random.choice(NUMBERS)),
                "truenodeids": children[0],
                "falsenodeids": children[1],
                "missing_value_tracks_true": int(random.integers(2)),
            }
            for name, value in node.items():
                lists[f"nodes_{name}"].append(value)
            for target in targets_of(random) if is_leaf else []:
                lists[f"{prefix}_treeids"].append(tree)
                lists[f"{prefix}_nodeids"].append(number)
                lists[f"{prefix}_ids"].append(int(target))
                lists[f"{prefix}_weights"].append(random.uniform(*weights))
    return dict(lists)


def regressor(targets=3, per_leaf=2, **options):
    trees = named_trees("target", lambda random: random.permutation(targets)[:per_leaf], **options)
    return {"n_targets": targets, **trees}


@pytest.mark.parametrize("aggregate", ["SUM", "AVERAGE", "MIN", "MAX"])
@pytest.mark.parametrize(("targets", "per_leaf"), [(1, 1), (5, 1), (5, 5), (40, 2)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_regressor(aggregate, targets, per_leaf, dtype):
    attributes = regressor(targets, per_leaf) | {"aggregate_function": aggregate}
    check("TreeEnsembleRegressor", features(203, dtype), **attributes)


@pytest.mark.parametrize("aggregate", ["SUM", "AVERAGE", "MIN"])
def test_regressor_base_values(aggregate):
    attributes = regressor(3, 3) | {"aggregate_function": aggregate}
    check("TreeEnsembleRegressor", features(20), base_values=[1.0, -2.0, 0.5], **attributes)


@pytest.mark.parametrize("rows", [0, 1, 8, 2500])
@pytest.mark.parametrize(("trees", "depth"), [(1, 0), (1, 12), (40, 3)])
def test_regressor_of_any_size(rows, trees, depth):
    check("TreeEnsembleRegressor", features(rows), **regressor(trees=trees, depth=depth))


@pytest.mark.parametrize("targets", [1, 3])
@pytest.mark.parametrize("transform", [*TRANSFORMS, "PROBIT"])
def test_regressor_transforms(targets, transform):
    attributes = regressor(targets, trees=2, weights=(0.02, 0.2))
    check("TreeEnsembleRegressor", features(30), post_transform=transform, **attributes)


def test_thresholds_keep_the_digits_of_doubles():
    attributes = regressor()
    for name in ("nodes_values", "target_weights"):
        numbers = np.array(attributes.pop(name)) * (1 + 1e-13)
        attributes[f"{name}_as_tensor"] = numpy_helper.from_array(numbers)
    x = features(200, np.float64)
    check("TreeEnsembleRegressor", x, **attributes)
    narrow = x.astype(np.float32)
    assert_close(
        run("TreeEnsembleRegressor", narrow, **attributes),
        run_oracle("TreeEnsembleRegressor", narrow.astype(np.float64), **attributes),
    )


def test_results_do_not_depend_on_threads_or_on_other_rows():
    proto, feed = ml_model("TreeEnsembleRegressor", features(999), **regressor(trees=30))
    options = lichen.SessionOptions()
    results = []
    for options.intra_op_num_threads in (1, 3):
        session = lichen.InferenceSession(proto.SerializeToString(), options)
        results.append(session.run(None, feed)[0])
    np.testing.assert_array_equal(*results)
    np.testing.assert_array_equal(session.run(None, {"x0": feed["x0"][:3]})[0], results[0][:3])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.int64])
@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize(
    "labels", [{"classlabels_int64s": [7, -1, 4]}, {"classlabels_strings": ["a", "", "ç"]}]
)
def test_classifier(dtype, transform, labels):
    attributes = named_trees("class", lambda _: range(3)) | labels
    x = features(50, dtype)
    check(
        "TreeEnsembleClassifier", x, post_transform=transform, base_values=[0.5, 0, 1], **attributes
    )


@pytest.mark.parametrize("weights", [(0, 0.09), (-1, 1)])
@pytest.mark.parametrize("transform", ["NONE", "LOGISTIC", "SOFTMAX"])
@pytest.mark.parametrize(
    ("target", "base"), [(0, None), (0, [0.02]), (0, [0.02, 0.3]), (1, None), (1, [0.02])]
)
def test_binary_classifier_with_one_score(weights, transform, target, base):
    attributes = named_trees("class", lambda _: [target], weights=weights)
    attributes |= {"classlabels_strings": ["no", "yes"], "base_values": base}
    check("TreeEnsembleClassifier", features(50), post_transform=transform, **attributes)


def test_binary_classifier_with_two_scores_takes_the_higher():
    """ONNX Runtime's label here ignores both the first score and the list of labels."""
    attributes = named_trees("class", lambda _: [0, 1]) | {"classlabels_int64s": [5, 7]}
    label, scores = run("TreeEnsembleClassifier", features(50), **attributes)
    expected = run_oracle("TreeEnsembleClassifier", features(50), **attributes)[1]
    assert_close([label, scores], [np.array([5, 7])[expected.argmax(1)], expected])


def indexed_trees(dtype, trees=9, splits=15, targets=3):
    """Complete trees, in which node i has the children 2i + 1 and 2i + 2."""
    random = np.random.default_rng(0)
    count = trees * splits
    modes = random.integers(7, size=count).astype(np.uint8)
    members = []
    for _ in range(np.count_nonzero(modes == 6)):
        members += [*random.permutation(6)[: random.integers(1, 6)], np.nan]
    tree, number = np.divmod(np.arange(count), splits)
    attributes = {}
    for side, child in (("true", 2 * number + 1), ("false", 2 * number + 2)):
        is_leaf = child >= splits
        link = np.where(is_leaf, tree * (splits + 1) + child - splits, tree * splits + child)
        attributes[f"nodes_{side}nodeids"] = link.tolist()
        attributes[f"nodes_{side}leafs"] = is_leaf.astype(int).tolist()
    return attributes | {
        "version": 5,
        "n_targets": targets,
        "tree_roots": list(range(0, count, splits)),
        "nodes_modes": numpy_helper.from_array(modes),
        "nodes_featureids": random.integers(FEATURES, size=count).tolist(),
        "nodes_splits": numpy_helper.from_array(random.choice(NUMBERS, count).astype(dtype)),
        "nodes_missing_value_tracks_true": random.integers(2, size=count).tolist(),
        "membership_values": numpy_helper.from_array(np.array(members, dtype)),
        "leaf_targetids": random.integers(targets, size=count + trees).tolist(),
        "leaf_weights": numpy_helper.from_array(random.normal(size=count + trees).astype(dtype)),
    }


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("aggregate", range(4))
def test_ensemble(dtype, aggregate):
    check(
        "TreeEnsemble", features(100, dtype), aggregate_function=aggregate, **indexed_trees(dtype)
    )


@pytest.mark.parametrize(("transform", "oracle_transform"), [(1, 2), (2, 1), (3, 3)])
def test_ensemble_transforms(transform, oracle_transform):
    """The standard numbers softmax 1 and the logistic 2; ONNX Runtime has them the other way."""
    x, attributes = features(100), indexed_trees(np.float32)
    assert_close(
        run("TreeEnsemble", x, post_transform=transform, **attributes),
        run_oracle("TreeEnsemble", x, post_transform=oracle_transform, **attributes),
    )


def test_ensemble_in_float16():
    proto, feed = ml_model("TreeEnsemble", features(20, np.float16), **indexed_trees(np.float16, 1))
    results = lichen.InferenceSession(proto.SerializeToString()).run(None, feed)
    assert_close(results, ReferenceEvaluator(proto).run(None, feed))


def chain(length):
    """Both children of each node are the next, so there are 2^length paths."""
    links = [*range(1, length), 0]
    is_leaf = [0] * (length - 1) + [1]
    return {
        "version": 5,
        "n_targets": 1,
        "tree_roots": [0, 0],
        "nodes_modes": numpy_helper.from_array(np.zeros(length, np.uint8)),
        "nodes_featureids": [0] * length,
        "nodes_splits": numpy_helper.from_array(np.zeros(length, np.float32)),
        "nodes_truenodeids": links,
        "nodes_falsenodeids": links,
        "nodes_trueleafs": is_leaf,
        "nodes_falseleafs": is_leaf,
        "leaf_targetids": [0],
        "leaf_weights": numpy_helper.from_array(np.float32([3])),
    }


def test_deep_trees_that_share_their_nodes():
    np.testing.assert_array_equal(run("TreeEnsemble", features(9), **chain(50_000))[0], 6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"nodes_trueleafs": [0, 0, 0]}, "cycle"),
        ({"nodes_truenodeids": [1, 3, 0]}, "nodes_truenodeids"),
        ({"nodes_falsenodeids": [1, 2, 1]}, "nodes_falsenodeids"),
        ({"tree_roots": [-1]}, "tree_roots"),
        ({"leaf_targetids": [1]}, "target 1"),
        ({"nodes_featureids": [0, 0, FEATURES]}, "5 features"),
        ({"nodes_featureids": [0, -1, 0]}, "feature -1"),
        ({"nodes_featureids": [0]}, "nodes_featureids"),
        ({"nodes_modes": numpy_helper.from_array(np.uint8([0, 7, 0]))}, "nodes_modes"),
        ({"nodes_modes": numpy_helper.from_array(np.uint8([0, 6, 0]))}, "too few sets"),
        ({"nodes_splits": ["a", "b", "c"]}, "expected numbers"),
        ({"n_targets": 1 << 30}, "limit"),
        ({"post_transform": 5}, "post_transform"),
    ],
)
def test_invalid_ensemble(change, cause):
    assert_rejected(cause, "TreeEnsemble", features(2), **chain(3) | change)


STUMP = {
    "n_targets": 1,
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_featureids": [0, 0, 0],
    "nodes_values": [0.0, 0.0, 0.0],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
    "target_treeids": [0, 0],
    "target_nodeids": [1, 2],
    "target_ids": [0, 0],
    "target_weights": [1.0, 2.0],
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"nodes_modes": ["BRANCH_LEQ", "BRANCH_LEQ", "LEAF"]}, "cycle"),
        ({"nodes_modes": ["BRANCH", "LEAF", "LEAF"]}, "BRANCH_LEQ"),
        ({"nodes_modes": None}, "missing"),
        ({"nodes_truenodeids": [9, 0, 0]}, "no node 9"),
        ({"nodes_nodeids": [0, 1, 1]}, "twice"),
        ({"target_treeids": [0, 1]}, "tree 1 has no node"),
        ({"target_weights": [1.0]}, "target_weights"),
        ({"base_values": [1.0, 2.0]}, "base_values"),
    ],
)
def test_invalid_regressor(change, cause):
    assert_rejected(cause, "TreeEnsembleRegressor", features(2), **STUMP | change)


@pytest.mark.parametrize("name", ["sklearn_randomforest", "xgboost_classifier_tree"])
def test_published_forest(name):
    path = str(published_folder() / "onnx" / f"{name}.onnx")
    session, oracle = lichen.InferenceSession(path), open_oracle(path)
    (declared,) = oracle.get_inputs()
    random = np.random.default_rng(0)
    shape = [size if isinstance(size, int) else 37 for size in declared.shape]
    for _ in range(20):
        feed = {declared.name: random.uniform(-1, 7, shape).astype(np.float32)}
        (label, scores), (wanted_label, wanted) = session.run(None, feed), oracle.run(None, feed)
        np.testing.assert_array_equal(label, wanted_label)
        assert list(scores) == [pytest.approx(row, abs=1e-6) for row in wanted]
