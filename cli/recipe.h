/* The options that say how a picture becomes a tensor. */
#ifndef LICHEN_CLI_RECIPE_H
#define LICHEN_CLI_RECIPE_H

#include "arguments.h"
#include "files.h"
#include "lichen.h"

extern const Option picture_options[];

typedef struct Recipe {
    lichen_picture_recipe settings;
    size_t mean_count; /* How many numbers were given. */
    size_t deviation_count;
    bool has_default_range; /* No option says how to scale the samples. */
} Recipe;

Recipe read_recipe(const Arguments *arguments);

/* `input` may be NULL. */
lichen_value *picture_to_tensor(const File *file, const Recipe *recipe,
                                const lichen_value_info *input);

#endif
