/* Working out how a model is cut into windows, one axis at a time. */
#include "filters/model/sample.h"

#include "base/integers.h"

#include <math.h>

/* ---- Windows -------------------------------------------------------------------------------- */

/* Whether it gives a result for all of its input. Blending uses all of a last, partial grain. */
static bool covers_input(const Network *network, int axis, const Sample *sample) {
    const StagePlan *plan = &network->stage->plan;
    const Reach *reach = &plan->reach[axis];
    int64_t length =
        plan->why_blended != NULL ? round_up(sample->length, reach->grain) : sample->length;
    return sample->result_length >= divide_up(length * reach->output_grain, reach->grain);
}

/* How far into the input the middle of a result's receptive field lies, past that of its pixel. */
static double find_offset(const Sample *sample) {
    const Rhythm *rhythm = &sample->rhythm;
    double total = 0;
    for (int64_t i = rhythm->first; i < rhythm->first + rhythm->period; i++) {
        const Place *place = &sample->trace.line.places[i];
        total += ((double)place->first + place->end) / 2 -
                 ((double)i + 0.5) * (double)rhythm->shift / (double)rhythm->period;
    }
    return total / (double)rhythm->period;
}

/* Divides a window like the sample into grains and what is trimmed, and returns the grains' number.
 * If the model takes the image's own remainder, then windows fall short of their last grain, so
 * that the last one ends where the image does and nothing is mirrored. */
static int64_t lay_out(Network *network, int axis, const Sample *sample) {
    Reach *reach = &network->stage->plan.reach[axis];
    bool is_like_image = (sample->length - network->stage->input.sizes[axis]) % reach->grain == 0;
    int64_t grains =
        is_like_image && covers_input(network, axis, sample)
            ? divide_up(sample->length, reach->grain)
            : min_i64(sample->result_length / reach->output_grain, sample->length / reach->grain);
    int64_t trim = sample->length - grains * reach->grain;
    double scale = (double)reach->output_grain / (double)reach->grain;
    double offset = sample->rhythm.period > 0
                        ? find_offset(sample)
                        : ((double)sample->length - (double)sample->result_length / scale) / 2;
    int64_t spare =
        sample->result_length - divide_up(sample->length * reach->output_grain, reach->grain);
    reach->trim_before = clamp_i64((int64_t)floor(offset + 0.25), 0, max_i64(trim, 0));
    reach->trim_after = trim - reach->trim_before;
    network->fields[axis].skipped =
        clamp_i64((int64_t)floor(0.25 - offset * scale), 0, max_i64(spare, 0));
    return grains;
}

static void find_halo(Network *network, int axis, const Sample *sample, int64_t grains) {
    Reach *reach = &network->stage->plan.reach[axis];
    int64_t skipped = network->fields[axis].skipped;
    int64_t trim = reach->trim_before + reach->trim_after;
    int64_t before = 0;
    int64_t after = 0;
    for (int64_t i = 0; i < grains * reach->output_grain; i++) {
        int64_t grain = i / reach->output_grain;
        Place place = {.padding = PADDED_AFTER};
        if (skipped + i < sample->result_length) {
            place = sample->trace.line.places[skipped + i];
        }
        if (place.end > 0) {
            before = max_i64(before, grain - place.first / reach->grain);
            after = max_i64(after, divide_up(place.end - trim, reach->grain) - grain - 1);
        }
        before = max_i64(before, (place.padding & PADDED_BEFORE) != 0 ? grain + 1 : 0);
        after = max_i64(after, (place.padding & PADDED_AFTER) != 0 ? grains - grain : 0);
    }
    reach->before = before * reach->grain;
    reach->after = after * reach->grain;
}

static void find_extents(Network *network, int axis, const Sample *sample) {
    const Rhythm *rhythm = &sample->rhythm;
    Field *field = &network->fields[axis];
    Extent *extents = ALLOCATE(network->stage->attempt, Extent, (size_t)rhythm->period);
    for (int64_t i = 0; i < rhythm->period; i++) {
        int64_t grains = divide_up(rhythm->first - field->skipped - i, rhythm->period);
        const Place *place =
            &sample->trace.line.places[field->skipped + i + grains * rhythm->period];
        extents[i] = (Extent){place->first - grains * rhythm->shift, place->end - place->first};
    }
    field->extents = extents;
}

static int64_t cut_exactly(Network *network, int axis, const Sample *sample) {
    Reach *reach = &network->stage->plan.reach[axis];
    *reach = (Reach){.grain = sample->rhythm.shift, .output_grain = sample->rhythm.period};
    int64_t grains = lay_out(network, axis, sample);
    find_halo(network, axis, sample, grains);
    find_extents(network, axis, sample);
    return grains;
}

/* A length like the image's needs no mirroring, and a multiple of the grain the least. */
static Sample choose_remainder(const Network *network, int axis, const Sample *sample) {
    const Reach *reach = &network->stage->plan.reach[axis];
    int64_t image = network->stage->input.sizes[axis];
    const int64_t remainders[] = {image % reach->grain, 0};
    for (size_t i = 0; i < COUNT_OF(remainders); i++) {
        int64_t length = round_up(sample->length, reach->grain) + remainders[i];
        Sample other = length == sample->length ? *sample : lc_take_sample(network, axis, length);
        bool is_alike =
            sample->rhythm.period == 0 || length == sample->length ||
            (other.rhythm.period == reach->output_grain && other.rhythm.shift == reach->grain &&
             lc_sample_is_local(network, axis, &other));
        if (is_alike && covers_input(network, axis, &other)) {
            return other;
        }
    }
    return *sample;
}

/* Pooling needs some pixels to pool, so the shortest windows may be too short. */
static void avoid_short_windows(Network *network, int axis, int64_t known_grains) {
    Reach *reach = &network->stage->plan.reach[axis];
    int64_t image = divide_up(network->stage->input.sizes[axis], reach->grain);
    int64_t trim = reach->trim_before + reach->trim_after;
    bool is_endless = reach->before == WHOLE_AXIS;
    int64_t asked = lc_stage_asked_window(network->stage, axis);
    int64_t shortest = !is_endless ? 1 + min_i64(reach->before, reach->after) / reach->grain
                       : asked > 0 ? divide_up(asked, reach->grain)
                                   : image;
    shortest = min_i64(shortest, image);
    int64_t least = shortest;
    while (least < known_grains &&
           lc_take_sample(network, axis, least * reach->grain + trim).result_length == 0) {
        least = min_i64(2 * least, known_grains);
    }
    if (least > shortest && (is_endless || least >= image)) {
        reach->window = least * reach->grain;
    } else if (least > shortest) {
        reach->before = max_i64(reach->before, (least - 1) * reach->grain);
        reach->after = max_i64(reach->after, (least - 1) * reach->grain);
    }
}

/* ---- Where tiles cannot be exact ------------------------------------------------------------ */

/* From the shapes alone: the least step in length that always adds as many results. */
static void find_grain_by_shapes(const Network *network, int axis, const Sample *sample,
                                 Reach *reach) {
    enum { FURTHER = 7 };
    static const int64_t grains[] = {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256};
    for (size_t i = 0; i < COUNT_OF(grains); i++) {
        Sample next = lc_take_sample(network, axis, sample->length + grains[i]);
        int64_t added = next.result_length - sample->result_length;
        bool is_even = added > 0 && added <= sample->result_length;
        for (int64_t count = 2; count <= FURTHER && is_even; count += FURTHER - 2) {
            next = lc_take_sample(network, axis, sample->length + count * grains[i]);
            is_even = next.result_length == sample->result_length + count * added;
        }
        if (is_even) {
            reach->grain = grains[i];
            reach->output_grain = added;
            return;
        }
    }
    reach->grain = 0;
}

static void cut_roughly(Network *network, int axis, const Sample *sample) {
    Reach *reach = &network->stage->plan.reach[axis];
    Sample shapes = {sample->length, sample->result_length, .rhythm = {0}};
    bool is_fixed = network->declared[axis] > 0;
    find_grain_by_shapes(network, axis, &shapes, reach);
    if (reach->grain == 0 && !is_fixed) {
        lc_stage_refuse(network->stage, "its output '%s' does not grow with the image",
                        network->output.name);
    }
    if (reach->grain == 0 || reach->grain > shapes.length) {
        int64_t parts = greatest_common_divisor(shapes.length, shapes.result_length);
        reach->grain = shapes.length / parts;
        reach->output_grain = shapes.result_length / parts;
    } else if (!is_fixed) {
        shapes = choose_remainder(network, axis, &shapes);
        shapes.rhythm = (Rhythm){0};
    }
    int64_t grains = lay_out(network, axis, &shapes);
    reach->before = WHOLE_AXIS;
    reach->after = WHOLE_AXIS;
    if (is_fixed) {
        reach->window = grains * reach->grain;
    } else {
        avoid_short_windows(network, axis, grains);
    }
}

/* ---- Each kind of model --------------------------------------------------------------------- */

static bool is_all_padded(const Sample *sample) {
    return sample->trace.line.places != NULL && sample->rhythm.end <= sample->rhythm.first;
}

static void find_reach_along(Network *network, int axis) {
    Reach *reach = &network->stage->plan.reach[axis];
    *reach = (Reach){0};
    network->fields[axis] = (Field){0};
    bool is_fixed = network->declared[axis] > 0;
    Sample usual = lc_take_sample(network, axis, network->sizes[axis]);
    /* Such a model has never seen a pixel without padding, so a longer input is another task. */
    Sample sample =
        is_fixed && is_all_padded(&usual) ? usual : lc_lengthen_sample(network, axis, usual);
    if (lc_sample_is_local(network, axis, &sample)) {
        *reach = (Reach){.grain = sample.rhythm.shift, .output_grain = sample.rhythm.period};
        sample = choose_remainder(network, axis, &sample);
        avoid_short_windows(network, axis, cut_exactly(network, axis, &sample));
    } else if (is_fixed && usual.rhythm.period > 0) {
        int64_t grains = cut_exactly(network, axis, &usual);
        reach->window = grains * reach->grain;
        if (reach->before + reach->after >= reach->window) {

            lc_explain_field(network, usual.length);
        }
    } else {
        lc_explain_sample(network, is_fixed ? &usual : &sample);
        cut_roughly(network, axis, &usual);
    }
}

static bool mixes_rows(const Sample *sample) {
    return sample->trace.obstacle == OBSTACLE_POOLING ||
           sample->trace.obstacle == OBSTACLE_NORMALIZING;
}

static void find_batch(Network *network) {
    enum { ODD_BATCH = 67 };
    int64_t declared = network->declared[AXIS_X];
    Reach *reach = network->stage->plan.reach;
    Sample sample = lc_take_sample(network, AXIS_X, declared + ODD_BATCH);
    if (sample.result_length == sample.length && !mixes_rows(&sample)) {
        return;
    }
    sample = lc_take_sample(network, AXIS_X, network->sizes[AXIS_X]);
    if (mixes_rows(&sample) && sample.length > 1) {
        lc_stage_refuse(network->stage, "its node '%s' mixes rows, so they cannot be pixels",
                        sample.trace.node_name);
    }
    reach[AXIS_X].window = sample.length;
    reach[AXIS_Y].window = 1;
}

void lc_network_find_reach(Network *network) {
    static const Extent own_pixel = {0, 1};
    StagePlan *plan = &network->stage->plan;
    plan->is_volumetric = network->first_axis == AXIS_Z;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        network->fields[axis].extents = &own_pixel;
    }
    if (network_takes_pixels(network)) {
        find_batch(network);
        return;
    }
    for (int axis = network->first_axis; axis < IMAGE_AXES; axis++) {
        find_reach_along(network, axis);
    }
    /* Where one axis is blended, all may be, so a window must fill its last grain. */
    for (int axis = network->first_axis; axis < IMAGE_AXES && plan->why_blended != NULL; axis++) {
        if (plan->reach[axis].trim_after < 0 && plan->reach[axis].before != WHOLE_AXIS) {
            find_reach_along(network, axis);
        }
    }
}
