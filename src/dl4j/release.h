/* Which releases of Deeplearning4j can have written a file. No file says, but its fields tell. */
#ifndef LICHEN_DL4J_RELEASE_H
#define LICHEN_DL4J_RELEASE_H

#include "base/json.h"
#include "dl4j/stream.h"

typedef enum Release {
    RELEASE_0_4_0,
    RELEASE_0_5_0,
    RELEASE_0_6_0,
    RELEASE_0_7_0,
    RELEASE_0_7_1,
    RELEASE_0_7_2,
    RELEASE_0_8_0,
    RELEASE_0_9_0,
    RELEASE_0_9_1,
    RELEASE_ALPHA,
    RELEASE_BETA,
    RELEASE_BETA2,
    RELEASE_BETA3,
    RELEASE_BETA4,
    RELEASE_BETA5,
    RELEASE_BETA6,
    RELEASE_BETA7,
    RELEASE_M1,
    RELEASE_M1_1,
    RELEASE_M2,
    RELEASE_M2_1
} Release;

#define NEWEST_RELEASE RELEASE_M2_1

typedef struct Releases {
    Release oldest;
    Release newest;
} Releases;

const char *lc_release_name(Release release);

typedef struct ReleasesText {
    char text[32];
} ReleasesText;

/* As "1.0.0-beta4 to 1.0.0-beta6", or one name. */
ReleasesText lc_releases_text(Releases releases);

/* `parameters` is NULL for a network that has none. */
Releases lc_releases_deduce(const Json *configuration, const ArrayHeader *parameters);

/* The one that the caller names. Abandons unless it is among `possible`. */
Releases lc_releases_choose(Attempt *attempt, Releases possible, const char *name);

#endif
