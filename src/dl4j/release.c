#include "dl4j/release.h"

#include "dl4j/names.h"

#include <string.h>

#define PRERELEASE "1.0.0-"

static const char *const names[] = {
    "0.4.0",       "0.5.0",       "0.6.0",       "0.7.0",       "0.7.1",       "0.7.2",
    "0.8.0",       "0.9.0",       "0.9.1",       "1.0.0-alpha", "1.0.0-beta",  "1.0.0-beta2",
    "1.0.0-beta3", "1.0.0-beta4", "1.0.0-beta5", "1.0.0-beta6", "1.0.0-beta7", "1.0.0-M1",
    "1.0.0-M1.1",  "1.0.0-M2",    "1.0.0-M2.1"};

const char *lc_release_name(Release release) {
    return names[release];
}

ReleasesText lc_releases_text(Releases releases) {
    ReleasesText spelled = {""};
    lc_text_append(spelled.text, sizeof spelled.text, "%s", names[releases.oldest]);
    if (releases.newest != releases.oldest) {
        lc_text_append(spelled.text, sizeof spelled.text, " to %s", names[releases.newest]);
    }
    return spelled;
}

/* Bit i stands for release i. */
typedef uint32_t ReleaseSet;

#define UP_TO(release) ((2U << (release)) - 1)
#define FROM(release) (~0U << (release))

/* An object that has the key `beside`, or whose class ends so, has `key` in just these releases. */
typedef struct Clue {
    const char *key;
    const char *beside;
    ReleaseSet releases;
} Clue;

static const Clue clues[] = {
    {"lossFn", "customLossFunction", FROM(RELEASE_0_6_0)},
    {"pretrain", "miniBatch", FROM(RELEASE_0_7_0) & UP_TO(RELEASE_BETA3)},
    {"activationFunction", "biasInit", UP_TO(RELEASE_0_7_1)},
    {"cacheMode", "miniBatch", FROM(RELEASE_0_9_0)},
    {"epochCount", "miniBatch", FROM(RELEASE_ALPHA)},
    {"@class", "layerName", FROM(RELEASE_BETA)},
    {"legacyBatchScaledL2", "backpropType", 1U << RELEASE_BETA3},
    {"dataType", "miniBatch", FROM(RELEASE_BETA4)},
    {"timeDistributedFormat", "lossFn", FROM(RELEASE_BETA7)},
    {"cnn2dDataFormat", "cudnnAlgoMode", FROM(RELEASE_BETA7)},
    {"avgPoolIncludePadInDivisor", ".SubsamplingLayer", FROM(RELEASE_BETA5)},
    {"helperAllowFallback", "forgetGateBiasInit", FROM(RELEASE_BETA5)},
    {"paramWeightInit", "featureDim", FROM(RELEASE_BETA6)},
    {"mergeAxis", ".MergeVertex", FROM(RELEASE_M1)},
};

/* A snapshot build can contradict itself. The earlier clue then holds. */
static void narrow(ReleaseSet *possible, ReleaseSet told) {
    if ((*possible & told) != 0) {
        *possible &= told;
    }
}

static void gather_clues(const Json *json, ReleaseSet *possible) {
    const Json *tag = lc_json_member(json, "@class");
    const char *class_name = tag != NULL && tag->kind == JSON_STRING ? tag->text.bytes : "";
    for (size_t i = 0; json->kind == JSON_OBJECT && i < COUNT_OF(clues); i++) {
        const char *beside = clues[i].beside;
        if (beside[0] == '.' ? ends_with(class_name, beside)
                             : lc_json_member(json, beside) != NULL) {
            bool has_key = lc_json_member(json, clues[i].key) != NULL;
            narrow(possible, has_key ? clues[i].releases : ~clues[i].releases);
        }
    }
    for (const Json *inner = json->first; inner != NULL; inner = inner->next) {
        gather_clues(inner, possible);
    }
}

Releases lc_releases_deduce(const Json *configuration, const ArrayHeader *parameters) {
    static const ReleaseSet by_mode[] = {
        [MODE_INT_SHAPE] = UP_TO(RELEASE_BETA),
        [MODE_LONG_SHAPE] = FROM(RELEASE_BETA2) & UP_TO(RELEASE_BETA3),
        [MODE_MIXED_TYPES] = FROM(RELEASE_BETA4),
    };
    ReleaseSet possible = UP_TO(NEWEST_RELEASE);
    gather_clues(configuration, &possible);
    if (parameters != NULL) {
        narrow(&possible, by_mode[parameters->mode]);
        /* The converse does not hold: a vector that was loaded as a row may be saved as one. */
        if (parameters->rank == 1) {
            narrow(&possible, FROM(RELEASE_M2_1));
        }
    }
    Releases releases = {RELEASE_0_4_0, NEWEST_RELEASE};
    while ((possible >> releases.oldest & 1) == 0) {
        releases.oldest++;
    }
    while ((possible >> releases.newest & 1) == 0) {
        releases.newest--;
    }
    return releases;
}

static bool is_named(Release release, const char *name) {
    return same_letters(name, names[release]) ||
           (release >= RELEASE_ALPHA && same_letters(name, names[release] + strlen(PRERELEASE)));
}

Releases lc_releases_choose(Attempt *attempt, Releases possible, const char *name) {
    for (Release release = RELEASE_0_4_0; release <= NEWEST_RELEASE; release++) {
        if (!is_named(release, name)) {
            continue;
        }
        if (release < possible.oldest || release > possible.newest) {
            lc_abandon(attempt, LICHEN_ERROR_ARGUMENT,
                       "dl4j_version is %s, but the file was saved by Deeplearning4j %s",
                       names[release], lc_releases_text(possible).text);
        }
        return (Releases){release, release};
    }
    lc_fail(attempt->error, LICHEN_ERROR_ARGUMENT,
            "dl4j_version is \"%.60s\", which is no release of Deeplearning4j; for this file, "
            "expected",
            name);
    for (Release release = possible.oldest; release <= possible.newest; release++) {
        lc_error_append(attempt->error, "%s %s", release > possible.oldest ? "," : "",
                        names[release]);
    }
    lc_abandon_as_is(attempt);
}
