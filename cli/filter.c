/* lichen filter: one of the library's filters, from an image file to another. */
#include "allocate.h"
#include "image/job.h"
#include "image/stages.h"
#include "table.h"

#include <stdio.h>

static const lichen_stage_info *chosen_filter;

static void perform_filter(const Arguments *arguments) {
    lichen_chain *chain = start_job(arguments, chosen_filter->name);
    add_filter(chain, chosen_filter, arguments);
    finish_job(chain, arguments, false);
}

static const Verb *choose_filter(const char *name) {
    chosen_filter = find_filter(name);
    Verb *verb = ALLOCATE(Verb, 1);
    *verb = (Verb){.name = format_text("filter %s", name),
                   .operands = {"IN", "OUT"},
                   .summary = format_text("%s.", chosen_filter->summary),
                   .groups = {{"Settings", describe_settings(chosen_filter)}, JOB_OPTION_GROUPS},
                   .perform = perform_filter};
    return verb;
}

static void print_filters(void) {
    Table table = {.alignments = "ll"};
    for (size_t i = 0; lichen_filter_stage_info(i) != NULL; i++) {
        const lichen_stage_info *info = lichen_filter_stage_info(i);
        table_add_row(&table, info->name, info->summary);
    }
    puts("\nFilters ('lichen filter NAME --help' lists the settings of one):");
    table_print_wrapped(&table);
}

const Verb filter_verb = {
    .name = "filter",
    .operands = {"NAME", "IN", "OUT"},
    .summary = "Filter an image of any size, from TIFF, PNG or JPEG to TIFF or PNG.",
    .groups = {JOB_OPTION_GROUPS},
    .examples =
        "  lichen filter sobel scene.tif edges.tif --before 'gaussian --sigma 2'\n"
        "  lichen filter haralick --radius 7 --bins 16 --offset 1,-1 scene.tif textures.tif\n"
        "  lichen filter convolve --kernel '0,-1,0;-1,5,-1;0,-1,0' photo.jpg sharp.png\n"
        "  lichen filter richardson-lucy --psf psf.tif stack.tif clear.tif --memory 4G\n",
    .narrow = choose_filter,
    .print_choices = print_filters,
};
