"""The operators of ai.onnx.ml other than trees, against ONNX Runtime."""

import numpy as np
import pytest
from onnx import numpy_helper

from .graphs import assert_close, floats, ints
from .ml_graphs import TRANSFORMS, assert_rejected, check, run, run_oracle, texts

NUMBER_TYPES = [np.float32, np.float64, np.int32, np.int64]
KERNELS = [("LINEAR", 0), ("POLY", 2), ("POLY", 3), ("POLY", 4), ("RBF", 0), ("SIGMOID", 0)]


def numbers(count, seed=1):
    return floats(count, seed=seed).tolist()


def rows(dtype=np.float32, count=75):
    return (2 * floats(count, 4)).astype(dtype)


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("targets", [1, 3])
def test_linear_regressor(transform, targets):
    weights = {"coefficients": numbers(4 * targets), "intercepts": numbers(targets)}
    check("LinearRegressor", rows(), targets=targets, post_transform=transform, **weights)


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize(("scores", "labels"), [(1, "ab"), (2, "ab"), (3, "abc")])
def test_linear_classifier(transform, scores, labels):
    weights = {"coefficients": numbers(4 * scores), "intercepts": numbers(scores)}
    check(
        "LinearClassifier",
        rows(),
        classlabels_strings=list(labels),
        post_transform=transform,
        **weights,
    )


@pytest.mark.parametrize("x", [*map(rows, NUMBER_TYPES), rows()[0], rows(count=0), rows(count=9)])
def test_linear_classifier_inputs(x):
    weights = {"coefficients": numbers(12), "intercepts": numbers(3)}
    check("LinearClassifier", x, classlabels_ints=[9, 3, 5], **weights)


def support_vectors(count, kernel="RBF", degree=0):
    return {
        "kernel_type": kernel,
        "kernel_params": [0.1, 0.5, float(degree)],
        "support_vectors": numbers(4 * count, seed=2),
    }


def machine(per_class, kernel="RBF", degree=0):
    classes, count = len(per_class), sum(per_class)
    return support_vectors(count, kernel, degree) | {
        "classlabels_ints": list(range(10, 10 + classes)),
        "vectors_per_class": per_class,
        "coefficients": numbers((classes - 1) * count),
        "rho": numbers(classes * (classes - 1) // 2),
    }


@pytest.mark.parametrize(("kernel", "degree"), KERNELS)
@pytest.mark.parametrize("one_class", [0, 1])
def test_svm_regressor(kernel, degree, one_class):
    attributes = support_vectors(37, kernel, degree) | {"coefficients": numbers(37), "rho": [0.3]}
    check("SVMRegressor", rows(), n_supports=37, one_class=one_class, **attributes)


def test_radial_kernel_keeps_short_distances_between_large_features():
    vectors = 1000 * floats(20, 4)
    attributes = support_vectors(20) | {"support_vectors": vectors.ravel().tolist(), "rho": [0.0]}
    x = vectors + floats(20, 4, seed=1)
    check("SVMRegressor", x, n_supports=20, coefficients=numbers(20), **attributes)


def test_svms_without_support_vectors():
    common = {"rho": [0.3], "kernel_params": [0.0, 0.0, 0.0]}
    check("SVMRegressor", rows(), coefficients=numbers(4), **common)
    check("SVMClassifier", rows(), coefficients=numbers(12), classlabels_ints=[3, 1, 2], **common)


@pytest.mark.parametrize(("kernel", "degree"), KERNELS)
@pytest.mark.parametrize("per_class", [[3, 4], [20, 1, 14], [2, 0, 3, 1, 4]])
def test_svm_classifier(kernel, degree, per_class):
    check("SVMClassifier", rows(), **machine(per_class, kernel, degree))


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("per_class", [[3, 4], [2, 5, 3, 1]])
@pytest.mark.parametrize("has_probabilities", [False, True])
def test_svm_classifier_scores(transform, per_class, has_probabilities):
    attributes = machine(per_class)
    if has_probabilities:
        pairs = len(attributes["rho"])
        attributes |= {"prob_a": numbers(pairs, seed=3), "prob_b": numbers(pairs, seed=4)}
    check("SVMClassifier", rows(np.float64), post_transform=transform, **attributes)


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
@pytest.mark.parametrize("count", [1, 4])
def test_scaler(dtype, count):
    check("Scaler", rows(dtype), offset=numbers(count), scale=numbers(count, seed=2))


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
@pytest.mark.parametrize("norm", ["MAX", "L1", "L2"])
def test_normalizer(dtype, norm):
    x = rows(dtype)
    x[1] = 0
    check("Normalizer", x, norm=norm)
    check("Normalizer", x[0], norm=norm)


@pytest.mark.parametrize("count", [1, 4])
def test_imputer(count):
    x = np.float32([[1, np.nan, 0, 2], [np.nan, 2, 2, np.inf]])
    for replaced in (np.nan, 2.0, None):
        check("Imputer", x, imputed_value_floats=numbers(count), replaced_value_float=replaced)
    large = (1 << 60) + 1
    imputed = [large + 5, 6, 7, 8][:count]
    x = ints([large, large - 1, large, 0])
    check("Imputer", x, imputed_value_int64s=imputed, replaced_value_int64=large)


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_binarizer(dtype):
    """ONNX Runtime has it only in float32."""
    x = rows(dtype)
    (expected,) = run_oracle("Binarizer", x.astype(np.float32), threshold=-0.5)
    assert_close(run("Binarizer", x, threshold=-0.5), [expected.astype(dtype)])


@pytest.mark.parametrize("x", [rows(), floats(2, 3, 4), ints(5, 6, 7, 8), texts(list("abcd"))])
@pytest.mark.parametrize("indices", [ints(2), ints(3, 0, 3), ints([1], [2])])
def test_array_feature_extractor(x, indices):
    check("ArrayFeatureExtractor", x, indices)


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_feature_vectorizer(dtype):
    x = rows(dtype)
    check("FeatureVectorizer", x, x + 1, x + 2, inputdimensions=[4, 2, 6])
    check("FeatureVectorizer", x[0], inputdimensions=[5])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_one_hot_encoder(dtype):
    check("OneHotEncoder", rows(dtype), cats_int64s=[2, -1, 0, 7])


def test_one_hot_encoder_of_strings():
    check("OneHotEncoder", texts(["b", ""], ["?", "a"]), cats_strings=["a", "", "b"])
    check("OneHotEncoder", texts("b", "a"), cats_strings=["a", "b"], zeros=0)


@pytest.mark.parametrize("x", [texts(["b", "?"], ["", "a"]), ints([2, 0], [-1, 9])])
@pytest.mark.parametrize(("string", "integer"), [("none", 42), ("_Unused", -1)])
def test_mappers_of_either_direction(x, string, integer):
    defaults = {"default_string": string, "default_int64": integer}
    check("CategoryMapper", x, cats_strings=["a", "", "b"], cats_int64s=[9, 2, 4], **defaults)
    check("LabelEncoder", x, version=1, classes_strings=["a", "", "b"], **defaults)


SIDES = {"floats": [1.5, -0.0, 3.0], "int64s": [1 << 40, -1, 3], "strings": ["a", "", "ç"]}
SAMPLES = {
    "floats": np.float32([3, 0, 7, 1.5]),
    "int64s": ints(3, 7, 1 << 40, -1),
    "strings": texts("ç", "?", "", "a"),
}


@pytest.mark.parametrize("keys", SIDES)
@pytest.mark.parametrize("values", SIDES)
@pytest.mark.parametrize("version", [2, 4])
def test_label_encoder(keys, values, version):
    sides = {f"keys_{keys}": SIDES[keys], f"values_{values}": SIDES[values]}
    check("LabelEncoder", np.tile(SAMPLES[keys], (20, 1)), version=version, **sides)


def test_label_encoder_with_tensors():
    keys, values, default = map(
        numpy_helper.from_array, [np.float64([np.nan, 0.1]), ints(4, 5), ints(-7)]
    )
    x = np.float64([0.1, -np.nan, np.float32(0.1)])
    check(
        "LabelEncoder", x, version=4, keys_tensor=keys, values_tensor=values, default_tensor=default
    )


def test_label_encoder_takes_the_last_of_repeated_keys():
    """So the standard says; ONNX Runtime takes the first."""
    assert run("LabelEncoder", ints(1), version=4, keys_int64s=[1, 1], values_int64s=[2, 3]) == [3]


@pytest.mark.parametrize("x", [rows(), rows()[0], rows(count=0)])
@pytest.mark.parametrize(
    "labels", [{"classlabels_int64s": [4, 1, 3, 2]}, {"classlabels_strings": list("dçba")}]
)
def test_zip_map(x, labels):
    assert run("ZipMap", x, **labels) == run_oracle("ZipMap", x, **labels)


def test_dict_vectorizer():
    check("DictVectorizer", {"c": 1.5, "?": 2.0, "a": 3.0}, string_vocabulary=["a", "b", "c", "a"])
    check("DictVectorizer", {7: 1.5, 2: 2.0}, int64_vocabulary=[2, 3, 7])


def test_maps_that_onnx_runtime_cannot_be_fed_from_python():
    assert_close(run("DictVectorizer", {"b": 4}, string_vocabulary=["a", "b"]), [ints([0, 4])])
    assert_close(run("DictVectorizer", {7: "x"}, int64_vocabulary=[2, 7]), [texts(["", "x"])])
    assert_close(run("CastMap", {7: "x", 2: "y"}, cast_to="TO_STRING"), [texts(["y", "x"])])
    assert_close(run("CastMap", {7: "1.5", 2: "-2e1"}), [np.float32([[-20, 1.5]])])
    assert_close(run("CastMap", {7: "15", 2: "-2"}, cast_to="TO_INT64"), [ints([-2, 15])])


def test_cast_map_writes_numbers_as_cast_does():
    assert_close(run("CastMap", {7: 1.5, 2: -2.0}, cast_to="TO_STRING"), [texts(["-2", "1.5"])])


@pytest.mark.parametrize("form", ["DENSE", "SPARSE"])
@pytest.mark.parametrize("cast_to", ["TO_FLOAT", "TO_INT64"])
def test_cast_map(form, cast_to):
    check("CastMap", {4: 1.5, 1: -2.75, 9: 3.0}, cast_to=cast_to, map_form=form, max_map=6)


@pytest.mark.parametrize(
    ("cause", "name", "x", "attributes"),
    [
        ("coefficients", "LinearRegressor", rows(), {"coefficients": numbers(5)}),
        ("coefficients", "LinearRegressor", rows(), {"coefficients": numbers(4), "targets": 0}),
        ("exactly one", "LinearClassifier", rows(), {"coefficients": numbers(4)}),
        ("support_vectors", "SVMClassifier", floats(2, 3), machine([2, 2])),
        (
            "no valid count",
            "SVMClassifier",
            rows(),
            machine([2, 2]) | {"vectors_per_class": [5, -1]},
        ),
        ("rho", "SVMClassifier", rows(), machine([2, 2, 2]) | {"rho": [1.0]}),
        ("prob_b", "SVMClassifier", rows(), machine([2, 2]) | {"prob_a": [1.0]}),
        ("kernel_params", "SVMClassifier", rows(), machine([2, 2]) | {"kernel_params": [1.0]}),
        ("support_vectors", "SVMRegressor", rows(), {"n_supports": -1}),
        ("scale", "Scaler", rows(), {"scale": numbers(3)}),
        ("imputed_value_floats", "Imputer", rows(), {"imputed_value_int64s": [1]}),
        ("norm", "Normalizer", rows(), {"norm": "L3"}),
        ("inputdimensions", "FeatureVectorizer", rows(), {"inputdimensions": [1, 2]}),
        ('"b" is no known', "OneHotEncoder", texts("b"), {"cats_strings": ["a"], "zeros": 0}),
        ("keys are int64", "OneHotEncoder", texts("b"), {"cats_int64s": [1]}),
        ("2 keys", "LabelEncoder", ints(1), {"keys_int64s": [1, 2], "values_floats": [1.0]}),
        ("its values", "LabelEncoder", ints(1), {"keys_int64s": [1]}),
        ("rows of 2", "ZipMap", rows(), {"classlabels_int64s": [1, 2]}),
        ("not a map", "DictVectorizer", rows(), {"int64_vocabulary": [1]}),
        ("keys are string", "CastMap", {"a": 1.0}, {}),
        ("not a number", "CastMap", {1: "one"}, {}),
        ("key -1", "CastMap", {-1: 1.0}, {"map_form": "SPARSE"}),
    ],
)
def test_invalid(cause, name, x, attributes):
    assert_rejected(cause, name, x, **attributes)
