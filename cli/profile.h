/* Where the time of a run goes. */
#ifndef LICHEN_CLI_PROFILE_H
#define LICHEN_CLI_PROFILE_H

#include "json.h"
#include "lichen.h"

typedef struct Profile {
    lichen_step *steps; /* Each with its best time. Their texts last until the next run. */
    size_t step_count;
} Profile;

/* Takes in the session's last run. Start the profile as zeros. */
void profile_add_run(Profile *profile, const lichen_session *session);

/* The steps, and their totals by kernel. */
void print_profile(const Profile *profile);

/* Adds "steps" and "kernels" to the open object. */
void write_profile(Json *json, const Profile *profile);

#endif
