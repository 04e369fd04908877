"""Converts one small model: `python export_tflite.py FOLDER NAME SCHEME...`.

It runs in the environment that scripts/setup-tensorflow.sh makes, when a test misses its model.
Only the recurrent layers of Keras 2 become fused operators; those of Keras 3 become loops.
"""

import sys
import tempfile
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from keras import layers, ops

MODELS = {}


def model(build):
    """Registers a function that gives a module, and its concrete functions by signature."""
    MODELS[build.__name__] = build
    return build


def traced(function, *shapes, dtype=tf.float32):
    specs = [tf.TensorSpec(shape, dtype) for shape in shapes]
    return tf.function(function).get_concrete_function(*specs)


def of_function(function, *shapes, dtype=tf.float32):
    return tf.Module(), {"serving_default": traced(function, *shapes, dtype=dtype)}


def of_network(network, shape, dtype=tf.float32):
    return of_function(lambda x: network(x), shape, dtype=dtype)


def of_layers(library, shape, *stack):
    return of_network(library.Sequential([library.Input(batch_shape=shape), *stack]), shape)


# ---- Recurrent networks --------------------------------------------------------------------------


@model
def fused_lstm():
    old = tf_keras.layers
    # With the usual small weights, its memory gets a scale for which LiteRT skips the tanh.
    second = old.LSTM(32, kernel_initializer=tf_keras.initializers.RandomNormal(stddev=0.5))
    stack = [old.LSTM(48, return_sequences=True), second, old.Dense(10)]
    return of_layers(tf_keras, (2, 30, 40), *stack)


@model
def fused_bidirectional_lstm():
    old = tf_keras.layers
    both_ways = old.Bidirectional(old.LSTM(40, return_sequences=True))
    return of_layers(tf_keras, (1, 20, 32), both_ways, old.Dense(6))


@model
def fused_lstm_of_any_length():
    return of_layers(tf_keras, (1, None, 32), tf_keras.layers.LSTM(40, return_sequences=True))


@model
def looped_lstm():
    return of_layers(keras, (2, 12, 32), layers.LSTM(40, return_sequences=True), layers.Dense(6))


@model
def looped_bidirectional_gru():
    return of_layers(keras, (1, 12, 32), layers.Bidirectional(layers.GRU(40)), layers.Dense(6))


@model
def looped_gru_of_any_length():
    return of_layers(keras, (1, None, 32), layers.GRU(40), layers.Dense(6))


@model
def unrolled_gru():
    return of_layers(keras, (1, 5, 32), layers.GRU(40, unroll=True), layers.Dense(6))


@model
def stateful_rnn():
    stack = [layers.SimpleRNN(40, stateful=True, return_sequences=True)]
    return of_layers(keras, (1, 4, 32), *stack, layers.LSTM(24, stateful=True))


@model
def masked_text_classifier():
    tokens = keras.Input(batch_shape=(2, 10), dtype="int32")
    embedded = layers.Embedding(64, 32, mask_zero=True)(tokens)
    scores = layers.Dense(4, activation="softmax")(layers.LSTM(32)(embedded))
    return of_network(keras.Model(tokens, scores), (2, 10), tf.int32)


# ---- Attention and convolution -------------------------------------------------------------------


def transformer_of(shape, is_causal):
    tokens = keras.Input(batch_shape=shape, dtype="int32")
    x = layers.Embedding(64, 48)(tokens)
    attended = layers.MultiHeadAttention(4, 12)(x, x, use_causal_mask=is_causal)
    x = layers.LayerNormalization()(x + attended)
    widened = layers.Dense(96, activation="gelu")(x)
    x = layers.LayerNormalization()(x + layers.Dense(48)(widened))
    return of_network(keras.Model(tokens, layers.Dense(64)(x)), shape, tf.int32)


@model
def transformer():
    return transformer_of((1, 16), is_causal=True)


@model
def transformer_of_any_length():
    return transformer_of((None, None), is_causal=False)


def unet_of(shape):
    picture = keras.Input(batch_shape=shape)
    fine = layers.Conv2D(16, 3, padding="same", activation="relu")(picture)
    middle = layers.Conv2D(24, 3, padding="same", dilation_rate=2)(layers.MaxPooling2D()(fine))
    coarse = layers.SeparableConv2D(32, 3, 2, padding="same")(layers.LeakyReLU()(middle))
    x = layers.Conv2DTranspose(24, 3, 2, padding="same", activation="relu")(coarse)
    x = layers.Conv2DTranspose(16, 2, 2)(layers.Concatenate()([x, middle]))
    x = layers.Concatenate()([x, fine, layers.UpSampling2D(4, interpolation="bilinear")(coarse)])
    return of_network(keras.Model(picture, layers.Conv2D(3, 1, activation="sigmoid")(x)), shape)


@model
def unet():
    return unet_of((1, 24, 32, 3))


@model
def unet_of_any_size():
    return unet_of((None, None, None, 3))


def inverted_residual(x, kernel, activation, gate):
    wide = layers.Activation(activation)(layers.BatchNormalization()(layers.Conv2D(64, 1)(x)))
    wide = layers.DepthwiseConv2D(kernel, padding="same", activation=activation)(wide)
    squeezed = layers.Conv2D(16, 1, activation="relu")(
        layers.GlobalAveragePooling2D(keepdims=True)(wide)
    )
    return x + layers.Conv2D(x.shape[-1], 1)(wide * layers.Conv2D(64, 1, activation=gate)(squeezed))


@model
def mobile_blocks():
    picture = keras.Input(batch_shape=(None, 32, 32, 3))
    x = layers.ZeroPadding2D(((0, 1), (0, 1)))(layers.Rescaling(2, -1)(picture))
    x = layers.Conv2D(24, 3, 2, activation="relu6")(x)
    x = inverted_residual(x, 3, "hard_swish", "hard_sigmoid")
    x = inverted_residual(layers.AveragePooling2D(2)(x), 5, "swish", "sigmoid")
    scores = layers.Dense(10, activation="softmax")(layers.GlobalAveragePooling2D()(x))
    return of_network(keras.Model(picture, scores), picture.shape)


@model
def temporal_convolutions():
    stack = [
        layers.Conv1D(32, 3, padding="causal", dilation_rate=2),
        layers.PReLU(shared_axes=[1]),
        layers.Conv1D(32, 3, groups=4, activation="elu"),
        layers.GroupNormalization(4),
        layers.MaxPooling1D(),
        layers.Conv1DTranspose(16, 4, 2, activation="tanh"),
        layers.Cropping1D(),
        layers.UnitNormalization(),
    ]
    return of_layers(keras, (1, 40, 16), *stack)


@model
def volumes():
    stack = [layers.Conv3D(8, 3, activation="softplus"), layers.Conv3DTranspose(4, 2, 2)]
    return of_layers(keras, (1, 6, 8, 8, 2), *stack, layers.GlobalMaxPooling3D())


# ---- Functions -----------------------------------------------------------------------------------


def log_mel(samples):
    spectrum = tf.abs(tf.signal.stft(samples, 200, 80, 256))
    bands = tf.signal.linear_to_mel_weight_matrix(20, 129, 8000)
    return tf.math.log(tf.matmul(spectrum, bands) + 1e-3)


@model
def stft():
    return of_function(log_mel, (1, 2000))


@model
def stft_of_any_length():
    return of_function(lambda x: log_mel(tf.pad(x, [[0, 0], [0, 400]])), (1, None))


@model
def control_flow():
    def settle(x):
        steps = tf.constant(0)
        history = tf.TensorArray(tf.float32, 6, element_shape=[8])
        for i in tf.range(6):
            history = history.write(i, x[0] * tf.cast(i, tf.float32))
        while tf.reduce_max(tf.abs(x)) > 0.1:
            x = x * 0.7 if steps % 2 == 0 else tf.tanh(x) * 0.9
            steps += 1
        return {"x": x, "steps": steps, "history": history.stack()}

    return of_function(settle, (3, 8))


@model
def selection():
    def select(x):
        best, places = tf.math.top_k(x, 3)
        return {
            "best": best,
            "taken": tf.gather(x, places, batch_dims=1),
            "positive": tf.boolean_mask(x, x > 0),
            "sorted": tf.sort(x),
            "one_hot": tf.one_hot(tf.argmax(x, 1), 12),
            "totals": tf.cumsum(x[:, ::-2], 1),
            "unique": tf.unique(tf.reshape(places, [-1]))[0],
            "mirrored": tf.pad(x, [[1, 1], [2, 2]], "REFLECT"),
            "outer": tf.einsum("ij,kj->ik", x, x),
            "deviation": ops.std(x, axis=0),
        }

    return of_function(select, (5, 12))


@model
def seeded_noise():
    def disturb(x):
        noise = tf.random.normal(tf.shape(x), seed=1) * tf.random.uniform([8], seed=2)
        return {"noisy": x + noise, "classes": tf.random.categorical(x, 5, seed=3)}

    return of_function(disturb, (3, 8))


@model
def signatures():
    module = tf.Module()
    module.total = tf.Variable(tf.ones([4, 8]))
    module.count = tf.Variable(1.0)

    def add(x):
        module.count.assign_add(1)
        return {"total": module.total.assign_add(x)}

    def compare(x):
        return {"gap": x - module.total / module.count, "count": module.count.read_value()}

    return module, {"add": traced(add, (4, 8)), "compare": traced(compare, (4, 8))}


@model
def lookup_table():
    module = tf.Module()
    words, numbers = tf.constant(["moss", "fern", "alga"]), tf.constant([5, 7, 11], tf.int64)
    lookup = tf.lookup
    module.numbers = lookup.StaticHashTable(lookup.KeyValueTensorInitializer(words, numbers), -1)
    module.words = lookup.StaticHashTable(lookup.KeyValueTensorInitializer(numbers, words), "?")

    def translate(x):
        found = module.numbers.lookup(x)
        return {"number": found, "next": module.words.lookup(found + 2)}

    return module, {"serving_default": traced(translate, (None,), dtype=tf.string)}


@model
def flex():
    return of_function(lambda x: tf.linalg.inv(tf.math.atan(x)), (4, 4))


# ---- Converting ----------------------------------------------------------------------------------


def samples_for(function):
    random = np.random.default_rng(0)
    spec = function.inputs[0]
    shape = [size or 16 for size in spec.shape]
    for _ in range(16):
        sample = (
            random.integers(0, 64, shape) if spec.dtype.is_integer else random.uniform(-1, 1, shape)
        )
        yield [sample.astype(spec.dtype.as_numpy_dtype)]


def convert(saved, function, scheme):
    converter = tf.lite.TFLiteConverter.from_saved_model(saved)
    operators = tf.lite.OpsSet
    if scheme == "select":
        converter.target_spec.supported_ops = [operators.TFLITE_BUILTINS, operators.SELECT_TF_OPS]
    elif scheme != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if scheme == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if scheme in ("int8", "int16x8"):
        converter.representative_dataset = lambda: samples_for(function)
    if scheme == "int16x8":
        converter.target_spec.supported_ops = [
            operators.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
            operators.TFLITE_BUILTINS,
        ]
    return converter.convert()


def main(folder, name, *schemes):
    keras.utils.set_random_seed(1)
    tf_keras.utils.set_random_seed(1)
    module, functions = MODELS[name]()
    module.captured = [list(function.variables) for function in functions.values()]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as saved:
        tf.saved_model.save(module, saved, functions)
        for scheme in schemes:
            content = convert(saved, next(iter(functions.values())), scheme)
            Path(folder, f"{name}-{scheme}.tflite").write_bytes(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
