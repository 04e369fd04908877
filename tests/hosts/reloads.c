/* Loads the library, runs the model and unloads, and prints what the process holds each time. */
#define _GNU_SOURCE
#include "host.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { CYCLES = 120 };

static void print_holdings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    require(maps != NULL, "cannot read /proc/self/maps");
    int mappings = 0;
    size_t mapped_bytes = 0;
    char line[8192];
    while (fgets(line, sizeof line, maps) != NULL) {
        char *dash = NULL;
        size_t start = strtoull(line, &dash, 16);
        mapped_bytes += strtoull(dash + 1, NULL, 16) - start;
        mappings++;
    }
    fclose(maps);

    struct mallinfo2 heap = mallinfo2();
    printf("{\"threads\": %d, \"descriptors\": %d, \"mappings\": %d, \"mapped\": %zu, \"heap\": "
           "%zu}\n",
           count_entries("/proc/self/task"), count_entries("/proc/self/fd"), mappings, mapped_bytes,
           heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv) {
    host_start(argc, argv);
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        host_load();
        lichen_model *model = host_open();
        host_run(model, "cycle");
        host_close(model);
        host_unload();
        print_holdings();
    }
    return 0;
}
