#include "tflite/table.h"

/* One for each file in ops/. */
#define EACH_FAMILY(FAMILY)                                                                        \
    FAMILY(arithmetic)                                                                             \
    FAMILY(control)                                                                                \
    FAMILY(conversion)                                                                             \
    FAMILY(convolution)                                                                            \
    FAMILY(curves)                                                                                 \
    FAMILY(detection)                                                                              \
    FAMILY(embedding)                                                                              \
    FAMILY(functions)                                                                              \
    FAMILY(generators)                                                                             \
    FAMILY(indexing)                                                                               \
    FAMILY(joining)                                                                                \
    FAMILY(linear)                                                                                 \
    FAMILY(logic)                                                                                  \
    FAMILY(lstm)                                                                                   \
    FAMILY(mediapipe)                                                                              \
    FAMILY(pooling)                                                                                \
    FAMILY(random)                                                                                 \
    FAMILY(reductions)                                                                             \
    FAMILY(resize)                                                                                 \
    FAMILY(rnn)                                                                                    \
    FAMILY(segments)                                                                               \
    FAMILY(shapes)                                                                                 \
    FAMILY(signal)                                                                                 \
    FAMILY(slicing)                                                                                \
    FAMILY(spacing)                                                                                \
    FAMILY(stablehlo)                                                                              \
    FAMILY(suppression)                                                                            \
    FAMILY(tables)                                                                                 \
    FAMILY(variables)

#define DECLARE_FAMILY(name) extern const LiteFamily lc_lite_##name;
EACH_FAMILY(DECLARE_FAMILY)

#define LIST_FAMILY(name) &lc_lite_##name,
const LiteFamily *const lc_lite_families[] = {EACH_FAMILY(LIST_FAMILY) NULL};
