#include "image/progress.h"

#include "console.h"
#include "system.h"

#include <stdio.h>

static void describe_time_left(double elapsed, double done, char *text, size_t capacity) {
    /* Before that, a guess would be wild. */
    if (elapsed < 1 || done <= 0) {
        return;
    }
    double seconds = elapsed / done - elapsed;
    if (seconds < 100) {
        snprintf(text, capacity, "  %.0f s left", seconds);
    } else {
        snprintf(text, capacity, "  %.0f min left", seconds / 60);
    }
}

int32_t show_progress(void *user_data, double fraction) {
    static const char filled[] = "##############################";
    const double seconds_between_drawings = 0.1;
    Progress *progress = user_data;
    double now = system_seconds();
    double done = ((double)progress->runs_done + fraction) / (double)progress->run_count;
    if (progress->start_time == 0) {
        progress->start_time = now;
    } else if (now - progress->drawn_time < seconds_between_drawings && done < 1) {
        return 0;
    }
    progress->drawn_time = now;

    int width = (int)sizeof filled - 1;
    char time_left[32] = "";
    char line[96];
    describe_time_left(now - progress->start_time, done, time_left, sizeof time_left);
    snprintf(line, sizeof line, "[%-*.*s] %3d%%%s", width, (int)(done * width), filled,
             (int)(done * 100), time_left);
    show_status(line);
    return 0;
}
