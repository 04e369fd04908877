#include "filters/model/sample.h"

#include "base/hash.h"
#include "base/integers.h"

#include <string.h>

/* A receptive field that needs a longer input to show itself counts as endless. */
enum { LONGEST_PROBE = 4096 };

Sample lc_take_sample(const Network *network, int axis, int64_t length) {
    const Terminal *output = &network->output;
    int64_t sizes[IMAGE_AXES];
    memcpy(sizes, network->sizes, sizeof sizes);
    sizes[axis] = length;
    Sample sample = {.length = length};
    Probe probe;
    if (length < 1 || !lc_network_trace(network, sizes, axis, &probe, &sample.trace) ||
        probe.shape.rank != output->rank ||
        (output->band_axis != NO_AXIS && probe.shape.dims[output->band_axis] != output->bands)) {
        return sample;
    }
    const Line *line = &sample.trace.line;
    sample.result_length = probe.shape.dims[output->axes[axis]];
    if (sample.trace.obstacle == OBSTACLE_NONE && line->places != NULL &&
        line->axis == output->axes[axis]) {
        sample.rhythm = lc_find_rhythm(line->places, line->count);
    }
    return sample;
}

/* ---- Whether other lengths behave alike ----------------------------------------------------- */

static uint64_t hash_places(const Place *places, int64_t count, int64_t origin) {
    uint64_t hash = (uint64_t)count;
    for (int64_t i = 0; i < count; i++) {
        hash = hash_word(hash, places[i].signature);
        hash = hash_word(hash, places[i].end > 0 ? (uint64_t)(places[i].first - origin) : 0);
    }
    return hash;
}

/* Each end, with one period of what lies between them. */
static uint64_t hash_ends(const Sample *sample) {
    const Rhythm *rhythm = &sample->rhythm;
    const Place *places = sample->trace.line.places;
    int64_t last = rhythm->end - rhythm->period;
    return hash_word(hash_places(places, rhythm->first + rhythm->period, 0),
                     hash_places(places + last, sample->result_length - last, sample->length));
}

static bool is_alike_when_longer(const Network *network, int axis, const Sample *sample,
                                 int64_t grains) {
    const Rhythm *rhythm = &sample->rhythm;
    Sample longer = lc_take_sample(network, axis, sample->length + grains * rhythm->shift);
    return longer.rhythm.period == rhythm->period && longer.rhythm.shift == rhythm->shift &&
           longer.result_length == sample->result_length + grains * rhythm->period &&
           hash_ends(&longer) == hash_ends(sample);
}

bool lc_sample_is_local(const Network *network, int axis, const Sample *sample) {
    if (sample->rhythm.period == 0) {
        return false;
    }
    int64_t image = min_i64(network->stage->input.sizes[axis], LONGEST_PROBE);
    int64_t far = max_i64(image - sample->length, sample->length) / sample->rhythm.shift + 1;
    return is_alike_when_longer(network, axis, sample, 1) &&
           is_alike_when_longer(network, axis, sample, far);
}

Sample lc_lengthen_sample(const Network *network, int axis, Sample sample) {
    /* A multiple of every usual stride. */
    enum { STEP = 768 };
    for (int64_t step = STEP; sample.rhythm.period == 0 && sample.trace.obstacle == OBSTACLE_NONE &&
                              sample.length < LONGEST_PROBE;
         step *= 4) {
        Sample longer = lc_take_sample(network, axis, sample.length + step);
        if (longer.result_length == 0) {
            break;
        }
        sample = longer;
    }
    return sample;
}

/* ---- Reasons -------------------------------------------------------------------------------- */

static void explain(const Network *network, const char *format, ...) PRINTF_LIKE(2);

static void explain(const Network *network, const char *format, ...) {
    ImageStage *stage = network->stage;
    lichen_error written;
    va_list list;
    va_start(list, format);
    lc_fail_with_list(&written, LICHEN_OK, format, list);
    va_end(list);
    if (stage->plan.why_blended == NULL) {
        stage->plan.why_blended =
            lc_duplicate_text(stage->attempt, written.message, strlen(written.message));
    }
}

void lc_explain_field(const Network *network, int64_t length) {
    explain(network, "its receptive field is wider than its input of %" PRId64, length);
}

void lc_explain_sample(const Network *network, const Sample *sample) {
    static const char *const deeds[] = {
        [OBSTACLE_POOLING] = "pools over its whole input",
        [OBSTACLE_NORMALIZING] = "normalises over its whole input",
        [OBSTACLE_MIXING] = "mixes pixels from all over its input",
        [OBSTACLE_POSITION] = "uses values that depend on the position",
        [OBSTACLE_RESIZING] = "resizes unevenly, as with aligned corners",
        [OBSTACLE_OPAQUE] = "is of a kind whose reach lichen cannot tell"};
    const Trace *trace = &sample->trace;
    const Rhythm *rhythm = &sample->rhythm;
    if (trace->obstacle != OBSTACLE_NONE && trace->node_name != NULL) {
        explain(network, "its node '%.60s' %s", trace->node_name, deeds[trace->obstacle]);
    } else if (trace->obstacle != OBSTACLE_NONE) {
        explain(network, "its shapes or branches depend on the data");
    } else if (rhythm->period > 0) {
        explain(network, "its results depend on the size of its input");
    } else if (2 * (rhythm->end - rhythm->first) < sample->result_length) {
        lc_explain_field(network, sample->length);
    } else {
        explain(network, "its results depend on the position");
    }
}
