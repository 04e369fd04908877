#include "dl4j/flow.h"

#include "base/integers.h"

#include <string.h>

/* Fills in what `form` leaves unknown. */
static void learn(Form *form, Traits traits, const Form *told) {
    if ((traits & RANK) != 0 && form->rank == 0) {
        form->rank = told->rank;
        form->is_channels_last = told->is_channels_last;
    }
    if ((traits & CHANNELS) != 0 && form->channels == 0) {
        form->channels = told->channels;
    }
    for (size_t i = 0; (traits & SIZES) != 0 && i < COUNT_OF(form->sizes); i++) {
        form->sizes[i] = form->sizes[i] != 0 ? form->sizes[i] : told->sizes[i];
    }
}

static Origin *rank_keeper(Origin *origin) {
    while (origin->ranks_as != NULL) {
        if (origin->ranks_as->ranks_as != NULL) {
            origin->ranks_as = origin->ranks_as->ranks_as;
        }
        origin = origin->ranks_as;
    }
    return origin;
}

void lc_flow_expect(Flow *flow, const Form *form) {
    Form known = *form;
    bool is_contradicted =
        form->rank != 0 && flow->form.rank != 0 &&
        (form->rank != flow->form.rank || form->is_channels_last != flow->form.is_channels_last);
    if (is_contradicted) {
        flow->shared = 0;
    } else {
        learn(&known, EVERY_TRAIT, &flow->form);
    }
    flow->form = known;
    Form original = *form;
    for (int i = 0; i < MOST_SIZES; i++) {
        original.sizes[i] = form->sizes[i] > 0 ? max_i64(form->sizes[i] - flow->growth[i], 0) : 0;
    }
    learn(&flow->origin->form, flow->shared, &original);
    learn(&rank_keeper(flow->origin)->form, flow->shared & RANK, form);
    if (flow->hint != NULL && flow->hint->features == form->channels) {
        Hint *hint = flow->hint;
        hint->flow.origin->is_lenient |= (hint->flow.shared & SIZES) != 0;
        lc_flow_expect(&hint->flow, &hint->form);
    }
}

void lc_flow_change(Flow *flow, Traits traits, const Form *form) {
    Form changed = {0};
    learn(&changed, traits, form);
    learn(&changed, EVERY_TRAIT & ~traits, &flow->form);
    flow->form = changed;
    flow->shared &= ~traits;
    flow->hint = (traits & CHANNELS) != 0 ? NULL : flow->hint;
}

void lc_flow_grow(Flow *flow, const int64_t growth[MOST_SIZES]) {
    for (int i = 0; i < MOST_SIZES; i++) {
        int64_t size = flow->form.sizes[i];
        flow->form.sizes[i] = size > 0 ? clamp_i64(size + growth[i], 0, MAX_ELEMENTS) : 0;
        flow->growth[i] = clamp_i64(flow->growth[i] + growth[i], -MAX_ELEMENTS, MAX_ELEMENTS);
    }
}

void lc_flow_join(Flow *flow, const Flow *others, int count) {
    Form common = {0};
    learn(&common, RANK, &flow->form);
    for (int i = 0; i < count; i++) {
        learn(&common, RANK, &others[i].form);
    }
    lc_flow_expect(flow, &common);
    for (int i = 0; i < count; i++) {
        Flow other = others[i];
        lc_flow_expect(&other, &common);
        Origin *keeper = rank_keeper(other.origin);
        if ((flow->shared & other.shared & RANK) != 0 && keeper != rank_keeper(flow->origin)) {
            keeper->ranks_as = rank_keeper(flow->origin);
        }
        flow->shared &= other.origin == flow->origin ? other.shared : RANK;
        if (memcmp(flow->growth, other.growth, sizeof flow->growth) != 0) {
            flow->shared &= RANK | CHANNELS;
        }
    }
}

Form lc_form_of_sizes(const int64_t *sizes, int64_t count) {
    if (count < 1 || count >= VOLUME_RANK) {
        return (Form){0};
    }
    Form form = {.rank = 1 + (int)count, .channels = max_i64(sizes[0], 0)};
    for (int64_t i = 1; i < count; i++) {
        form.sizes[i - 1] = max_i64(sizes[i], 0);
    }
    return form;
}

Form lc_origin_form(Origin *origin) {
    learn(&origin->form, RANK, &rank_keeper(origin)->form);
    return origin->form;
}

Form lc_flow_form(const Flow *flow) {
    Form form = flow->form;
    Form original = lc_origin_form(flow->origin);
    learn(&form, flow->shared & (RANK | CHANNELS), &original);
    return form;
}

static lichen_dimension dimension_of(const Form *form, int axis) {
    static const char *const size_names[] = {"depth", "height", "width"};
    int64_t size = 0;
    const char *name = "batch";
    if (axis > 0 && axis == (form->is_channels_last ? form->rank - 1 : 1)) {
        size = form->channels;
        name = form->rank > SEQUENCE_RANK ? "channels" : "features";
    } else if (axis > 0) {
        int place = form->is_channels_last ? axis - 1 : axis - 2;
        size = form->sizes[place];
        name = form->rank == SEQUENCE_RANK ? "time" : size_names[VOLUME_RANK - form->rank + place];
    }
    return size > 0 ? (lichen_dimension){size, NULL} : (lichen_dimension){LICHEN_UNKNOWN, name};
}

void lc_form_declare(Attempt *attempt, const Form *form, lichen_value_info *info) {
    lichen_dimension *dimensions = ALLOCATE(attempt, lichen_dimension, VOLUME_RANK);
    for (int axis = 0; axis < form->rank; axis++) {
        dimensions[axis] = dimension_of(form, axis);
    }
    info->rank = form->rank > 0 ? form->rank : LICHEN_UNKNOWN;
    info->dimensions = form->rank > 0 ? dimensions : NULL;
}

void lc_form_require(Graph *graph, const Form *form, const Tensor *tensor) {
    bool fits = form->rank == 0 || form->rank == tensor->shape.rank;
    for (int axis = 0; fits && axis < form->rank; axis++) {
        int64_t size = dimension_of(form, axis).size;
        fits = size == LICHEN_UNKNOWN || size == tensor_dim(tensor, axis);
    }
    if (fits) {
        return;
    }
    ShapeText expected = {"batch"};
    for (int axis = 1; axis < form->rank; axis++) {
        lichen_dimension dimension = dimension_of(form, axis);
        if (dimension.name != NULL) {
            lc_text_append(expected.text, sizeof expected.text, ", %s", dimension.name);
        } else {
            lc_text_append(expected.text, sizeof expected.text, ", %" PRId64, dimension.size);
        }
    }
    lc_reject(graph, "the input has shape %s; expected [%s]", lc_shape_text(&tensor->shape).text,
              expected.text);
}
