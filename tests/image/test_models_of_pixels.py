"""Classifiers and regressors that take each pixel as a row, against scikit-learn."""

import lichen
import numpy as np
import pytest
from lichen.image import Chain, apply
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .networks import assert_close, build, picture, run_whole
from .scenes import scene

pytestmark = pytest.mark.filterwarnings("error::lichen.ImageWarning")

IMAGE = picture(45, 61, 3)
ROWS = IMAGE.reshape(-1, 3)


def trained(estimator, classes=(0, 1, 2), zipmap=False, rows=ROWS):
    highest = StandardScaler().fit_transform(rows[::7]).argmax(1)
    estimator.fit(rows[::7], np.array(classes)[highest % len(classes)])
    model = to_onnx(estimator, rows[:1], options={"zipmap": zipmap})
    return estimator, lichen.InferenceSession(model.SerializeToString())


def forest():
    # With pure leaves, these votes add up exactly.
    return RandomForestClassifier(8, random_state=0)


@pytest.mark.parametrize("zipmap", [False, True])
@pytest.mark.parametrize(
    ("classes", "dtype"),
    [((3, 9), "uint8"), ((1, 7, 254), "uint8"), ((0, 255, 999), "uint16"), ((-1, 1, 5), "float32")],
)
def test_a_random_forest(classes, dtype, zipmap):
    estimator, session = trained(forest(), classes, zipmap)
    labels = apply(session, IMAGE, 20, labels=True)
    expected = estimator.predict(ROWS).reshape(45, 61).astype(dtype)
    np.testing.assert_array_equal(labels, expected, strict=True)
    assert_close(apply(session, IMAGE), estimator.predict_proba(ROWS))


def test_a_random_forest_on_opencl():
    estimator, session = trained(forest(), (3, 9))
    labels = apply(session, IMAGE, 20, labels=True, device="opencl")
    np.testing.assert_array_equal(labels.ravel(), estimator.predict(ROWS))


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        MLPClassifier((8,), max_iter=60, random_state=0),
        KNeighborsClassifier(1),
    ],
    ids=["linear", "perceptron", "neighbours"],
)
def test_other_classifiers(estimator):
    estimator, session = trained(estimator, (2, 4, 8))
    labels = apply(session, IMAGE, 30, labels=True)
    np.testing.assert_array_equal(labels.ravel(), estimator.predict(ROWS))
    assert_close(apply(session, IMAGE, 30), estimator.predict_proba(ROWS))


def test_a_regressor_on_a_stack_of_integers():
    stack = scene((3, 20, 30, 3), "uint16")
    rows = stack.reshape(-1, 3).astype(np.float32)
    estimator = RandomForestRegressor(5, random_state=0).fit(rows[::5], rows[::5] @ [1, -2, 3])
    session = lichen.InferenceSession(to_onnx(estimator, rows[:1]).SerializeToString())
    result = apply(session, stack, (2, 7, 11))
    assert result.shape == (3, 20, 30)
    assert_close(result, estimator.predict(rows))


def test_labels_that_are_text_are_numbered():
    estimator, session = trained(forest(), ("water", "field", "town"), zipmap=True)
    with pytest.warns(lichen.ImageWarning, match="labels are text"):
        labels = apply(session, IMAGE, labels=True)
    np.testing.assert_array_equal(estimator.classes_[labels.ravel()], estimator.predict(ROWS))


def test_a_forest_follows_textures_in_the_same_pass():
    image = scene((50, 70))
    features = lichen.image.haralick(image).reshape(-1, 8)
    estimator, session = trained(forest(), rows=features)
    labels = Chain().filter("haralick").model(session, labels=True).run(image, tile=19)
    assert len(np.unique(labels)) > 1
    np.testing.assert_array_equal(labels.ravel(), estimator.predict(features))


@pytest.mark.parametrize("no_data", [np.nan, -1])
def test_no_data_stays_in_its_pixel(no_data):
    estimator, session = trained(forest())
    image = IMAGE.copy()
    image[5, 6, 1] = no_data
    expected = estimator.predict(ROWS).reshape(45, 61)
    expected[5, 6] = 255
    np.testing.assert_array_equal(apply(session, image, 20, labels=True, no_data=no_data), expected)


@pytest.mark.parametrize("rows", [-1, 4])
def test_a_fixed_batch(rows):
    def body(net, x):
        return net.Reshape(net.MatMul(x, net.noise(3, 2)), [rows, 2])

    expected = run_whole(build(lambda net, x: net.MatMul(x, net.noise(3, 2)), ("n", 3)), ROWS)
    assert_close(apply(lichen.InferenceSession(build(body, (4, 3))), IMAGE, 23), expected)


def test_refusals():
    with pytest.raises(lichen.ArgumentError, match="has 2 bands; the model's input 'X' takes 3"):
        apply(trained(forest())[1], IMAGE[..., :2])
    centring = build(lambda net, x: net.Sub(x, net.ReduceMean(x, [0])), ("n", 3))
    with pytest.raises(lichen.ArgumentError, match="'ReduceMean0' mixes rows"):
        apply(lichen.InferenceSession(centring), IMAGE)
