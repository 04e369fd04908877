"""Fitted pipelines, as skl2onnx and onnxmltools convert them, against ONNX Runtime."""

import lichen
import lightgbm
import numpy as np
import onnxmltools
import onnxruntime
import pytest
import skl2onnx
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import (
    base,
    compose,
    datasets,
    ensemble,
    impute,
    linear_model,
    naive_bayes,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.filterwarnings("ignore")

CLASSIFIERS = [
    tree.DecisionTreeClassifier(),
    ensemble.RandomForestClassifier(20),
    ensemble.ExtraTreesClassifier(20, max_depth=4),
    ensemble.GradientBoostingClassifier(n_estimators=10),
    ensemble.AdaBoostClassifier(n_estimators=5),
    ensemble.BaggingClassifier(n_estimators=3, max_features=0.5),
    make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()),
    make_pipeline(preprocessing.RobustScaler(), linear_model.RidgeClassifier()),
    make_pipeline(preprocessing.Normalizer(), linear_model.SGDClassifier()),
    svm.LinearSVC(),
    make_pipeline(preprocessing.MinMaxScaler(), neural_network.MLPClassifier(max_iter=50)),
    make_pipeline(preprocessing.Binarizer(threshold=3), naive_bayes.BernoulliNB()),
    make_pipeline(preprocessing.StandardScaler(), svm.SVC(probability=True)),
    make_pipeline(preprocessing.StandardScaler(), svm.SVC(kernel="poly")),
    svm.NuSVC(gamma="auto"),
]
REGRESSORS = [
    ensemble.RandomForestRegressor(20),
    ensemble.GradientBoostingRegressor(n_estimators=20),
    make_pipeline(impute.SimpleImputer(), linear_model.Ridge()),
    svm.SVR(),
    svm.LinearSVR(),
    svm.OneClassSVM(),
]
TABLES = [datasets.load_breast_cancer, datasets.load_wine]


def as_array(output):
    if isinstance(output, list):
        return np.array([[row[key] for key in sorted(row)] for row in output])
    return output


def assert_agrees(proto, x):
    source = proto.SerializeToString()
    feed = {proto.graph.input[0].name: x}
    results = lichen.InferenceSession(source).run(None, feed)
    # With more threads, it adds up the trees in another order, which changes how ties fall.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    expected = onnxruntime.InferenceSession(source, options).run(None, feed)
    for result, wanted in zip(map(as_array, results), map(as_array, expected), strict=True):
        assert (result.dtype, result.shape) == (wanted.dtype, wanted.shape)
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(result, wanted, rtol=0, atol=1e-5 * np.abs(wanted).max())
        else:
            np.testing.assert_array_equal(result, wanted)


def fit_and_compare(estimator, x, y):
    """It learns from every other row, and is asked about the rest."""
    np.random.seed(0)
    fitted = base.clone(estimator).fit(x[::2], y[::2])
    assert_agrees(skl2onnx.to_onnx(fitted, x[:1], target_opset={"": 18, "ai.onnx.ml": 3}), x[1::2])


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=str)
@pytest.mark.parametrize("load", TABLES)
def test_classifier(estimator, load):
    table = load()
    fit_and_compare(estimator, table.data.astype(np.float32), table.target)


@pytest.mark.parametrize("estimator", REGRESSORS, ids=str)
def test_regressor(estimator):
    x, y = datasets.load_diabetes(return_X_y=True)
    fit_and_compare(estimator, x.astype(np.float32), y)


def test_categories_missing_values_and_named_classes():
    table = datasets.load_wine()
    x = table.data.astype(np.float32)
    x[:, :2] = x[:, :2].round()
    x[::7, 3] = np.nan
    columns = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), [0, 1]),
        (impute.SimpleImputer(), [2, 3, 6]),
    )
    pipeline = make_pipeline(columns, ensemble.RandomForestClassifier(10))
    fit_and_compare(pipeline, x, table.target_names[table.target])


@pytest.mark.parametrize("kind", [lightgbm.LGBMClassifier, lightgbm.LGBMRegressor])
@pytest.mark.parametrize("load", TABLES)
def test_lightgbm(kind, load):
    x, y = load(return_X_y=True)
    x = x.astype(np.float32)
    x[:, 0] = x[:, 0].round()
    x[::3, 6] = np.nan
    booster = kind(n_estimators=20, min_data_per_group=2, cat_smooth=1, n_jobs=1, verbose=-1)
    booster.fit(x[::2], y[::2], categorical_feature=[0])
    types = [("x", FloatTensorType([None, x.shape[1]]))]
    assert_agrees(onnxmltools.convert_lightgbm(booster, initial_types=types), x[1::2])
