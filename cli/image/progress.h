/* A progress bar on a terminal. */
#ifndef LICHEN_CLI_IMAGE_PROGRESS_H
#define LICHEN_CLI_IMAGE_PROGRESS_H

#include <stdint.h>

/* Start it with only its number of runs. */
typedef struct Progress {
    int64_t run_count;
    int64_t runs_done;
    double start_time;
    double drawn_time;
} Progress;

/* A lichen_progress. */
int32_t show_progress(void *user_data, double fraction);

#endif
