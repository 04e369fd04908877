/* Taking a window into a model and its results out. Missing samples go in as 0, since a kernel may
 * spread a NaN further than the graph does, and the results that read them are marked instead. */
#include "filters/model/network.h"

#include "base/integers.h"
#include "filters/model/bounds.h"
#include "os/os.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { STRIP = 256, STRIPS_PER_TASK = 16 };

typedef struct Job {
    const Network *network;
    const Tile *tile;
    int64_t pixel_count; /* Of the window. */
    char *fed;           /* The model's input. */
    /* For each pixel, 1 if a sample is missing; later, how many are from the window's corner up to
     * there. NULL if none can be, or is. */
    uint32_t *marks;
    Atomic *has_marks;
    const char *results;
    int64_t pitches[IMAGE_AXES]; /* Of those, in elements. */
    int64_t band_pitch;
} Job;

static void load_strip(lichen_type type, const void *data, int64_t first, int64_t stride,
                       int64_t count, float *strip) {
    if (type == LICHEN_F32) {
        for (int64_t i = 0; i < count; i++) {
            strip[i] = ((const float *)data)[first + i * stride];
        }
    } else if (type == LICHEN_U8) {
        for (int64_t i = 0; i < count; i++) {
            strip[i] = ((const uint8_t *)data)[first + i * stride];
        }
    } else {
        Number numbers[STRIP];
        bool is_float = type_is_float(type);
        lc_load_numbers(type, (const char *)data + first * type_size(type), stride, count, numbers);
        for (int64_t i = 0; i < count; i++) {
            strip[i] = is_float ? (float)numbers[i].real : (float)numbers[i].integer;
        }
    }
}

/* For an integer type, the strip holds integers that fit it. */
static void store_strip(lichen_type type, void *data, int64_t first, int64_t stride, int64_t count,
                        const float *strip) {
    if (type == LICHEN_F32) {
        for (int64_t i = 0; i < count; i++) {
            ((float *)data)[first + i * stride] = strip[i];
        }
    } else if (type == LICHEN_U8) {
        for (int64_t i = 0; i < count; i++) {
            ((uint8_t *)data)[first + i * stride] = (uint8_t)strip[i];
        }
    } else {
        Number numbers[STRIP];
        bool is_float = type_is_float(type);
        for (int64_t i = 0; i < count; i++) {
            numbers[i] =
                is_float ? (Number){.real = strip[i]} : (Number){.integer = (int64_t)strip[i]};
        }
        lc_store_numbers(type, (char *)data + first * type_size(type), stride, count, numbers);
    }
}

/* ---- In ------------------------------------------------------------------------------------- */

/* A classifier gets NaN as it is, since it stays in its row, and trees have a rule for it. */
static bool takes_only_finite(const Network *network) {
    return network->stage->input.type == LICHEN_F32 &&
           (!network_takes_pixels(network) || !type_is_float(network->input.type));
}

static void mark_missing(const Job *job, int64_t count, float *strip, uint32_t *marks) {
    const ImageFormat *format = &job->network->stage->input;
    float no_data = format->has_no_data ? (float)format->no_data : NAN;
    uint32_t checks_finite = takes_only_finite(job->network) || isnan(no_data);
    uint32_t any = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t is_missing =
            (strip[i] == no_data) | (checks_finite & !(fabsf(strip[i]) <= FLT_MAX));
        strip[i] = is_missing != 0 ? 0 : strip[i];
        marks[i] |= is_missing;
        any |= is_missing;
    }
    if (any != 0) {
        atomic_set(job->has_marks, 1);
    }
}

static void quantize(const Terminal *input, int64_t count, float *strip) {
    Bounds bounds = lc_type_bounds(input->type);
    for (int64_t i = 0; i < count; i++) {
        double code = rintf(strip[i] / (float)input->scale) + input->zero;
        strip[i] = (float)fmin(fmax(code, bounds.lowest), bounds.highest);
    }
}

static void feed_strip(const Job *job, int64_t first, int64_t count) {
    const Terminal *input = &job->network->input;
    bool has_bands_last = input->band_axis == input->rank - 1;
    float strip[STRIP];
    if (job->marks != NULL) {
        memset(job->marks + first, 0, (size_t)count * sizeof *job->marks);
    }
    for (int64_t band = 0; band < input->bands; band++) {
        int64_t sample = first * input->bands + band;
        load_strip(job->network->stage->input.type, job->tile->input, sample, input->bands, count,
                   strip);
        if (job->marks != NULL) {
            mark_missing(job, count, strip, job->marks + first);
        }
        if (!type_is_float(input->type) && input->type != job->network->stage->input.type) {
            quantize(input, count, strip);
        }
        store_strip(input->type, job->fed,
                    has_bands_last ? sample : band * job->pixel_count + first,
                    has_bands_last ? input->bands : 1, count, strip);
    }
}

static void feed_task(const void *context, int64_t index, int thread) {
    (void)thread;
    const Job *job = context;
    int64_t end = min_i64((index + 1) * STRIPS_PER_TASK * STRIP, job->pixel_count);
    for (int64_t first = index * STRIPS_PER_TASK * STRIP; first < end; first += STRIP) {
        feed_strip(job, first, min_i64(STRIP, end - first));
    }
}

/* ---- Marks ---------------------------------------------------------------------------------- */

static void sum_marks(const Job *job) {
    int64_t pitch = 1;
    for (int axis = AXIS_X; axis >= AXIS_Z; axis--) {
        int64_t run = pitch * job->tile->window.axes[axis].size;
        for (int64_t start = 0; start < job->pixel_count; start += run) {
            for (int64_t i = start + pitch; i < start + run; i++) {
                job->marks[i] += job->marks[i - pitch];
            }
        }
        pitch = run;
    }
}

/* The pixels of the window that a result lies on or reads. */
static Extent extent_of_result(const Job *job, int axis, int64_t place) {
    const Reach *reach = &job->network->stage->plan.reach[axis];
    const Extent *extents = job->network->fields[axis].extents;
    int64_t start = reach->trim_before + place * reach->grain / reach->output_grain;
    int64_t end = reach->trim_before + divide_up((place + 1) * reach->grain, reach->output_grain);
    if (network_is_local(job->network)) {
        Extent read = extents[place % reach->output_grain];
        read.start += place / reach->output_grain * reach->grain;
        start = min_i64(start, read.start);
        end = max_i64(end, extent_end(read));
    }
    int64_t size = job->tile->window.axes[axis].size;
    start = clamp_i64(start, 0, size - 1);
    return (Extent){start, clamp_i64(end, start + 1, size) - start};
}

/* In a box, whose place along the axes before `axis` is `index`. */
static uint32_t count_marks(const Job *job, const Box *box, int axis, int64_t index) {
    if (axis == IMAGE_AXES) {
        return job->marks[index];
    }
    Extent extent = box->axes[axis];
    index *= job->tile->window.axes[axis].size;
    uint32_t count = count_marks(job, box, axis + 1, index + extent_end(extent) - 1);
    return extent.start > 0 ? count - count_marks(job, box, axis + 1, index + extent.start - 1)
                            : count;
}

/* ---- Out ------------------------------------------------------------------------------------ */

static void load_results(const Job *job, int64_t first, int64_t band, int64_t count, float *strip) {
    const Terminal *output = &job->network->output;
    load_strip(output->type, job->results, first + band * job->band_pitch, job->pitches[AXIS_X],
               count, strip);
    if (output->scale != 1 || output->zero != 0) {
        for (int64_t i = 0; i < count; i++) {
            strip[i] = (strip[i] - (float)output->zero) * (float)output->scale;
        }
    }
}

static float missing_result(const ImageFormat *format) {
    if (format->has_no_data) {
        return (float)format->no_data;
    }
    return format->type == LICHEN_F32 ? NAN : (float)lc_type_bounds(format->type).highest;
}

static void avoid_no_data(const ImageFormat *format, int64_t count, float *strip) {
    if (!format->has_no_data) {
        return;
    }
    float no_data = (float)format->no_data;
    float beside = lc_format_beside_no_data(format);
    for (int64_t i = 0; i < count; i++) {
        strip[i] = strip[i] == no_data ? beside : strip[i];
    }
}

static void load_labels(const Job *job, int64_t first, int64_t count, float *labels) {
    const Network *network = job->network;
    bool has_threshold = network->labelling == LABELLING_THRESHOLD;
    float missing = missing_result(&network->stage->output);
    float best[STRIP];
    float scores[STRIP];
    for (int64_t i = 0; i < count; i++) {
        best[i] = has_threshold ? (float)network->threshold : -INFINITY;
        labels[i] = 0;
    }
    for (int64_t band = 0; band < network->output.bands; band++) {
        float label = (float)(band + has_threshold);
        load_results(job, first, band, count, scores);
        for (int64_t i = 0; i < count; i++) {
            labels[i] = scores[i] > best[i] ? label : labels[i];
            best[i] = scores[i] > best[i] || isnan(scores[i]) ? scores[i] : best[i];
        }
    }
    for (int64_t i = 0; i < count; i++) {
        labels[i] = isnan(best[i]) ? missing : labels[i];
    }
}

/* `corner` is in the window's output, and `pixel` counts through the tile's. */
static void take_strip(const Job *job, const int64_t *corner, int64_t pixel, int64_t count) {
    const Network *network = job->network;
    const ImageFormat *format = &network->stage->output;
    float missing = missing_result(format);
    bool is_missing[STRIP];
    int64_t first = 0;
    Box read;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        first += (network->fields[axis].skipped + corner[axis]) * job->pitches[axis];
        read.axes[axis] = extent_of_result(job, axis, corner[axis]);
    }
    for (int64_t i = 0; i < count && job->marks != NULL; i++) {
        read.axes[AXIS_X] = extent_of_result(job, AXIS_X, corner[AXIS_X] + i);
        is_missing[i] = count_marks(job, &read, AXIS_Z, 0) != 0;
    }
    for (int64_t band = 0; band < format->bands; band++) {
        float strip[STRIP];
        if (network->labelling == LABELLING_NONE) {
            load_results(job, first, band, count, strip);
            avoid_no_data(format, count, strip);
        } else {
            load_labels(job, first, count, strip);
        }
        for (int64_t i = 0; i < count && job->marks != NULL; i++) {
            strip[i] = is_missing[i] ? missing : strip[i];
        }
        store_strip(format->type, job->tile->output, pixel * format->bands + band, format->bands,
                    count, strip);
    }
}

static void take_task(const void *context, int64_t index, int thread) {
    (void)thread;
    const Job *job = context;
    const Extent *crop = job->tile->crop.axes;
    int64_t end = min_i64((index + 1) * STRIPS_PER_TASK * STRIP, box_count(&job->tile->crop));
    for (int64_t pixel = index * STRIPS_PER_TASK * STRIP; pixel < end;) {
        int64_t row = pixel / crop[AXIS_X].size;
        int64_t column = pixel % crop[AXIS_X].size;
        int64_t corner[IMAGE_AXES] = {crop[AXIS_Z].start + row / crop[AXIS_Y].size,
                                      crop[AXIS_Y].start + row % crop[AXIS_Y].size,
                                      crop[AXIS_X].start + column};
        int64_t count = min_i64(min_i64(STRIP, end - pixel), crop[AXIS_X].size - column);
        take_strip(job, corner, pixel, count);
        pixel += count;
    }
}

/* ---- A window ------------------------------------------------------------------------------- */

static void share_out(const Job *job, int64_t pixel_count, PoolTask *task) {
    Team *team = &job->network->stage->session->team;
    uint64_t callers_mode = lc_os_float_mode_enter();
    lc_pool_run(team, divide_up(pixel_count, (int64_t)STRIPS_PER_TASK * STRIP), task, job);
    lc_pool_dismiss(team);
    lc_os_float_mode_restore(callers_mode);
}

static const void *prepare_input(Job *job, lichen_error *error) {
    const Network *network = job->network;
    const Terminal *input = &network->input;
    ImageStage *stage = network->stage;
    bool may_lack = stage->input.has_no_data || takes_only_finite(network);
    bool is_interleaved = input->band_axis == input->rank - 1 || input->bands == 1;
    if (!may_lack && is_interleaved && input->type == stage->input.type) {
        return job->tile->input;
    }
    int64_t bytes = round_up(job->pixel_count * input->bands * type_size(input->type), CACHE_LINE);
    int64_t mark_bytes = may_lack ? job->pixel_count * (int64_t)sizeof(uint32_t) : 0;
    job->fed = lc_stage_reserve(stage, bytes + mark_bytes, error);
    if (job->fed == NULL) {
        return NULL;
    }
    job->marks = may_lack ? (uint32_t *)(job->fed + bytes) : NULL;
    share_out(job, job->pixel_count, feed_task);
    if (job->marks == NULL || atomic_get(job->has_marks) == 0) {
        job->marks = NULL;
    } else if (stage->input.has_no_data || network_is_local(network)) {
        sum_marks(job);
    } else {
        lc_fail(error, LICHEN_ERROR_INPUT,
                "the image holds NaN or an infinity, which would spoil every result, since %s; "
                "make NaN the image's no-data value",
                stage->plan.why_blended);
        return NULL;
    }
    return job->fed;
}

/* Only a model whose shapes the data decides can give other than it did when it was probed. */
static bool find_results(Job *job, const int64_t *sizes, lichen_error *error) {
    const Network *network = job->network;
    const Terminal *output = &network->output;
    const lichen_value *value = network->stage->session->goal->outputs[0].state.value;
    const Shape *shape = &value->shape;
    bool fits = value->kind == LICHEN_TENSOR && value->type == output->type &&
                shape->rank == output->rank && value->count > 0;
    for (int axis = network->first_axis; axis < IMAGE_AXES && fits; axis++) {
        int64_t end = network->fields[axis].skipped + extent_end(job->tile->crop.axes[axis]);
        int64_t size = shape->dims[output->axes[axis]];
        fits = network_takes_pixels(network) ? size == sizes[axis] : size >= end;
        job->pitches[axis] = shape_span(shape, output->axes[axis] + 1, shape->rank);
    }
    if (fits && output->band_axis != NO_AXIS) {
        fits = shape->dims[output->band_axis] == output->bands;
        job->band_pitch = shape_span(shape, output->band_axis + 1, shape->rank);
    }
    if (network_takes_pixels(network)) {
        job->pitches[AXIS_Y] = job->pitches[AXIS_X] * job->tile->window.axes[AXIS_X].size;
    }
    job->results = value->data;
    return fits || lc_fail(error, LICHEN_ERROR_INPUT,
                           "its output '%s' has shape %s, which does not follow from a window of "
                           "%" PRId64 "x%" PRId64,
                           output->name, lc_shape_text(shape).text, sizes[AXIS_X], sizes[AXIS_Y]);
}

bool lc_network_run(const Network *network, const Tile *tile, lichen_error *error) {
    Atomic has_marks = {0};
    Job job = {network, tile, box_count(&tile->window), .has_marks = &has_marks};
    int64_t sizes[IMAGE_AXES] = {1, 1, job.pixel_count};
    for (int axis = 0; axis < IMAGE_AXES && !network_takes_pixels(network); axis++) {
        sizes[axis] = tile->window.axes[axis].size;
    }
    const void *input = prepare_input(&job, error);
    if (input == NULL || !lc_network_feed(network, sizes, input, error) ||
        !lc_session_run(network->stage->session, false, error) ||
        !find_results(&job, sizes, error)) {
        return false;
    }
    share_out(&job, box_count(&tile->crop), take_task);
    return true;
}
