/* A stage's settings as options. They come from the library, so the command knows no filter. */
#ifndef LICHEN_CLI_IMAGE_STAGES_H
#define LICHEN_CLI_IMAGE_STAGES_H

#include "arguments.h"
#include "lichen_image.h"

const lichen_stage_info *find_filter(const char *name);

/* Up to one without a name. */
const Option *describe_settings(const lichen_stage_info *info);

/* Fails with the library's message if the stage is NULL. */
lichen_stage *require_stage(lichen_stage *stage, const lichen_error *error);

void set_text_setting(lichen_stage *stage, const char *name, const char *text);

/* Gives the stage those of its settings that the command line has. */
void configure_stage(lichen_stage *stage, const lichen_stage_info *info,
                     const Arguments *arguments);

void add_filter(lichen_chain *chain, const lichen_stage_info *info, const Arguments *arguments);

/* Each line is a filter's name and its options. */
void add_listed_filters(lichen_chain *chain, TextList lines);
bool lists_filter(TextList lines, const char *name);

#endif
