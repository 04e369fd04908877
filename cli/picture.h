/* Picture files. */
#ifndef LICHEN_CLI_PICTURE_H
#define LICHEN_CLI_PICTURE_H

#include "files.h"
#include "lichen.h"

#include <stdbool.h>

/* By its content, and whether or not this build can read it. */
bool is_picture(const File *file);

/* Decodes the picture and turns it upright. */
lichen_picture read_picture(const File *file);
void release_picture(lichen_picture *picture);

int count_channels(lichen_channels channels);

/* What this build reads, for --version. */
const char *describe_picture_support(void);

#endif
