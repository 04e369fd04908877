/* Parts of graphs that many filters need. */
#include "tiler/stage.h"

#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>

Tensor *lc_crop(Graph *graph, Tensor *window, const Box *crop) {
    int skipped = IMAGE_AXES + 1 - window->shape.rank;
    for (int axis = skipped; axis < IMAGE_AXES; axis++) {
        Extent extent = crop->axes[axis];
        window = lc_slice(graph, window, axis - skipped, extent.start, extent.size, 1);
    }
    return window;
}

Tensor *lc_is_no_data(Graph *graph, const ImageFormat *format, Tensor *samples) {
    Tensor *reals = lc_cast(graph, samples, LICHEN_F32);
    if (isnan(format->no_data)) {
        return lc_is_nan(graph, reals);
    }
    return lc_with_number(graph, MAP_EQUAL, reals, format->no_data);
}

Tensor *lc_put_no_data(Graph *graph, const ImageFormat *format, Tensor *is_missing, Tensor *reals) {
    if (!isnan(format->no_data)) {
        Tensor *beside = lc_scalar(graph, LICHEN_F32, lc_format_beside_no_data(format));
        reals = lc_select(graph, lc_is_no_data(graph, format, reals), beside, reals);
    }
    return lc_select(graph, is_missing, lc_scalar(graph, LICHEN_F32, format->no_data), reals);
}

Tensor *lc_round_to_samples(Graph *graph, Tensor *reals, lichen_type type) {
    if (type == LICHEN_F32) {
        return reals;
    }
    Tensor *rounded = lc_unary(graph, MAP_FLOOR, lc_with_number(graph, MAP_ADD, reals, 0.5));
    Tensor *highest = lc_scalar(graph, LICHEN_F32, (double)lc_highest_number(type).integer);
    return lc_cast(graph, lc_saturate(graph, rounded, lc_scalar(graph, LICHEN_F32, 0), highest),
                   type);
}
