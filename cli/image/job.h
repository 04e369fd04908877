/* One pass of a chain from image files to an image file: what `filter` and `apply` share. */
#ifndef LICHEN_CLI_IMAGE_JOB_H
#define LICHEN_CLI_IMAGE_JOB_H

#include "arguments.h"
#include "lichen_image.h"

extern const Option job_options[];
extern const Option image_file_options[];
#define JOB_OPTION_GROUPS                                                                          \
    {"Options for the run", job_options}, {                                                        \
        "Options for the files", image_file_options                                                \
    }

/* A chain with the stages of --before. Its verb's last two operands are IN and OUT.
 * `filter_name` is that of the filter that comes next, or NULL for a model. */
lichen_chain *start_job(const Arguments *arguments, const char *filter_name);

/* Adds the stages of --after, runs the chain, and releases it. */
void finish_job(lichen_chain *chain, const Arguments *arguments, bool has_model);

#endif
