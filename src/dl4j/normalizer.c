#include "dl4j/normalizer.h"

#include "base/numerals.h"
#include "dl4j/stream.h"
#include "graph/activations.h"
#include "graph/map.h"
#include "graph/steps.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

/* ND4J's EPS_THRESHOLD, which keeps a constant feature from dividing by zero. */
#define LEAST_SPREAD 1e-5

/* As a hybrid normaliser numbers them. */
typedef enum Method { METHOD_NONE, METHOD_STANDARDIZE, METHOD_MIN_MAX } Method;

typedef struct Strategy {
    Method method;
    double low;
    double high;
} Strategy;

static Strategy read_strategy(Stream *stream, int64_t method) {
    if (method < METHOD_NONE || method > METHOD_MIN_MAX) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "a strategy is of an undefined kind");
    }
    Strategy strategy = {(Method)method, 0, 1};
    if (method == METHOD_MIN_MAX) {
        strategy.low = lc_stream_real(stream);
        strategy.high = lc_stream_real(stream);
    }
    return strategy;
}

static void aim(Scaling *scaling, const Strategy *strategy) {
    scaling->low = strategy->low;
    scaling->span = strategy->high - strategy->low;
}

/* Means and deviations, or minima and maxima. */
static Scaling read_statistics(Stream *stream, const Strategy *strategy) {
    int64_t count;
    int64_t second_count;
    double *centers = lc_stream_reals(stream, stream->attempt->arena, &count);
    double *spreads = lc_stream_reals(stream, stream->attempt->arena, &second_count);
    if (count != second_count) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT,
                   "its statistics are for %" PRId64 " and for %" PRId64 " features", count,
                   second_count);
    }
    for (int64_t i = 0; i < count; i++) {
        double spread = strategy->method == METHOD_MIN_MAX ? spreads[i] - centers[i] : spreads[i];
        spreads[i] = fmax(spread, LEAST_SPREAD);
    }
    Scaling scaling = {.center = {.type = LICHEN_F64, .shape = SHAPE(count), .data = centers},
                       .spread = {.type = LICHEN_F64, .shape = SHAPE(count), .data = spreads}};
    aim(&scaling, strategy);
    return scaling;
}

static void read_scalings(Stream *stream, const Strategy *strategy, int64_t count,
                          Scalings *scalings) {
    for (int64_t port = 0; port < count; port++) {
        PortScaling read = {port, read_statistics(stream, strategy)};
        LIST_APPEND(stream->attempt, *scalings, read);
    }
}

/* ---- The summary ---------------------------------------------------------------------------- */

static void say(Normalizer *normalizer, const char *words) {
    lc_text_append(normalizer->summary, sizeof normalizer->summary, "%s", words);
}

static void say_number(Normalizer *normalizer, const char *words, double number) {
    char numeral[NUMERAL_CAPACITY] = "";
    numeral[lc_write_numeral(LICHEN_F64, (Number){.real = number}, numeral)] = '\0';
    say(normalizer, words);
    say(normalizer, numeral);
}

static void say_range(Normalizer *normalizer, const Strategy *strategy) {
    say_number(normalizer, " to [", strategy->low);
    say_number(normalizer, ", ", strategy->high);
    say(normalizer, "]");
}

static void say_counts(Normalizer *normalizer, const Scalings *scalings, const char *what) {
    for (size_t i = 0; i < scalings->count; i++) {
        double count = (double)shape_count(&scalings->items[i].scaling.center.shape);
        say_number(normalizer, i == 0 ? ", " : " + ", count);
    }
    say(normalizer, scalings->count > 0 ? what : "");
}

static void say_ports(Normalizer *normalizer) {
    say_counts(normalizer, &normalizer->inputs, " features");
    say_counts(normalizer, &normalizer->outputs, " labels");
}

/* ---- The kinds ------------------------------------------------------------------------------ */

static void read_uniform(Stream *stream, Method method, bool is_multiple, Normalizer *normalizer) {
    bool has_labels = lc_stream_integer(stream, 1) != 0;
    int64_t inputs = is_multiple ? lc_stream_integer(stream, 4) : 1;
    int64_t outputs = is_multiple ? lc_stream_integer(stream, 4) : 1;
    Strategy strategy = read_strategy(stream, method);
    read_scalings(stream, &strategy, inputs, &normalizer->inputs);
    read_scalings(stream, &strategy, has_labels ? outputs : 0, &normalizer->outputs);
    say(normalizer, is_multiple ? "MultiNormalizer" : "Normalizer");
    say(normalizer, method == METHOD_MIN_MAX ? "MinMaxScaler" : "Standardize");
    if (method == METHOD_MIN_MAX) {
        say_range(normalizer, &strategy);
    }
    say_ports(normalizer);
}

static void read_image_scaler(Stream *stream, Normalizer *normalizer) {
    Strategy strategy = read_strategy(stream, METHOD_MIN_MAX);
    double *bounds = ALLOCATE(stream->attempt, double, 2);
    bounds[1] = lc_stream_real(stream);
    PortScaling only = {.scaling = {.center = {.type = LICHEN_F64, .data = &bounds[0]},
                                    .spread = {.type = LICHEN_F64, .data = &bounds[1]}}};
    aim(&only.scaling, &strategy);
    LIST_APPEND(stream->attempt, normalizer->inputs, only);
    say_number(normalizer, "ImagePreProcessingScaler from [0, ", bounds[1]);
    say(normalizer, "]");
    say_range(normalizer, &strategy);
}

static void read_hybrid_statistics(Stream *stream, Scalings *scalings) {
    enum { MOST_PORTS = 1024 };
    int64_t count = lc_stream_integer(stream, 4);
    if (count > MOST_PORTS) {
        lc_abandon(stream->attempt, LICHEN_ERROR_LIMIT,
                   "it is past the limit of %d inputs or outputs", MOST_PORTS);
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t port = lc_stream_integer(stream, 4);
        bool is_min_max = lc_stream_integer(stream, 4) == METHOD_MIN_MAX;
        Strategy strategy = {is_min_max ? METHOD_MIN_MAX : METHOD_STANDARDIZE, 0, 1};
        PortScaling read = {port, read_statistics(stream, &strategy)};
        LIST_APPEND(stream->attempt, *scalings, read);
    }
}

static void read_common_strategy(Stream *stream, Scalings *scalings) {
    Strategy strategy = read_strategy(stream, lc_stream_integer(stream, 4));
    for (size_t i = 0; i < scalings->count; i++) {
        aim(&scalings->items[i].scaling, &strategy);
    }
}

/* Only a port that has statistics has a strategy of its own. */
static void read_own_strategies(Stream *stream, Scalings *scalings) {
    int64_t count = lc_stream_integer(stream, 4);
    if (count > (int64_t)scalings->count) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "it has strategies without statistics");
    }
    for (; count > 0; count--) {
        int64_t port = lc_stream_integer(stream, 4);
        Strategy strategy = read_strategy(stream, lc_stream_integer(stream, 4));
        for (size_t i = 0; i < scalings->count; i++) {
            if (scalings->items[i].port == port) {
                aim(&scalings->items[i].scaling, &strategy);
            }
        }
    }
}

static void read_hybrid(Stream *stream, Normalizer *normalizer) {
    read_hybrid_statistics(stream, &normalizer->inputs);
    read_hybrid_statistics(stream, &normalizer->outputs);
    read_common_strategy(stream, &normalizer->inputs);
    read_common_strategy(stream, &normalizer->outputs);
    read_own_strategies(stream, &normalizer->inputs);
    read_own_strategies(stream, &normalizer->outputs);
    say(normalizer, "MultiNormalizerHybrid");
    say_ports(normalizer);
}

static Word read_kind(Stream *stream) {
    static const uint8_t java_object[] = {0xAC, 0xED};
    if (stream->size >= sizeof java_object &&
        memcmp(stream->bytes, java_object, sizeof java_object) == 0) {
        lc_abandon(stream->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "it is a serialised Java object, as releases before 0.8.0 wrote");
    }
    Word sign = lc_stream_word(stream);
    if (strcmp(sign.text, "NORMALIZER") != 0 || lc_stream_integer(stream, 4) != 1) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "it does not begin as a normaliser does");
    }
    return lc_stream_word(stream);
}

const Normalizer *lc_normalizer_read(Attempt *attempt, const FileContent *content) {
    static const char multiple[] = "MULTI_";
    Normalizer *normalizer = ALLOCATE(attempt, Normalizer, 1);
    Stream stream = {attempt, content->bytes, content->size, 0};
    Word kind = read_kind(&stream);
    bool is_multiple = strncmp(kind.text, multiple, strlen(multiple)) == 0;
    const char *method = kind.text + (is_multiple ? strlen(multiple) : 0);
    if (strcmp(method, "STANDARDIZE") == 0) {
        read_uniform(&stream, METHOD_STANDARDIZE, is_multiple, normalizer);
    } else if (strcmp(method, "MIN_MAX") == 0) {
        read_uniform(&stream, METHOD_MIN_MAX, is_multiple, normalizer);
    } else if (strcmp(method, "IMAGE_MIN_MAX") == 0) {
        read_image_scaler(&stream, normalizer);
    } else if (strcmp(method, "HYBRID") == 0) {
        read_hybrid(&stream, normalizer);
    } else if (strcmp(method, "CUSTOM") == 0) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "only the class %s can read it",
                   lc_stream_word(&stream).text);
    } else {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "its kind, %s, is not supported", kind.text);
    }
    return normalizer;
}

/* ---- Applying it ---------------------------------------------------------------------------- */

const Scaling *lc_find_scaling(const Scalings *scalings, size_t port) {
    for (size_t i = 0; i < scalings->count; i++) {
        if (scalings->items[i].port == (int64_t)port) {
            return &scalings->items[i].scaling;
        }
    }
    return NULL;
}

/* Statistics are along axis 1, or else they were taken of flattened pictures. */
static Tensor *spread_over(Graph *graph, const StoredTensor *stored, const Tensor *x) {
    Tensor *statistic = lc_cast(graph, lc_stored_tensor(graph, stored), x->type);
    int64_t count = tensor_count(statistic);
    Shape example = x->shape;
    example.dims[0] = 1;
    if (statistic->shape.rank == 0 || (x->shape.rank == 1 && count == 1)) {
        return statistic;
    }
    if (x->shape.rank > 1 && count == tensor_dim(x, 1)) {
        return lc_per_channel(graph, statistic, x);
    }
    if (count != shape_count(&example)) {
        lc_reject(graph, "the normaliser has %" PRId64 " features, which the shape %s does not",
                  count, lc_shape_text(&x->shape).text);
    }
    return lc_reshape(graph, statistic, example);
}

Tensor *lc_scaling_apply(Graph *graph, const Scaling *scaling, Tensor *x) {
    Tensor *centered = lc_binary(graph, MAP_SUBTRACT, x, spread_over(graph, &scaling->center, x));
    Tensor *unit = lc_binary(graph, MAP_DIVIDE, centered, spread_over(graph, &scaling->spread, x));
    return lc_affine(graph, unit, scaling->span, scaling->low);
}

Tensor *lc_scaling_revert(Graph *graph, const Scaling *scaling, Tensor *y) {
    Tensor *lifted = lc_with_number(graph, MAP_SUBTRACT, y, scaling->low);
    Tensor *unit = lc_with_number(graph, MAP_DIVIDE, lifted, scaling->span);
    Tensor *centered =
        lc_binary(graph, MAP_MULTIPLY, unit, spread_over(graph, &scaling->spread, y));
    return lc_binary(graph, MAP_ADD, centered, spread_over(graph, &scaling->center, y));
}
