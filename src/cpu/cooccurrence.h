/* Co-occurrence on the CPU. A strip of windows slides down the image, a row at a time. */
#ifndef LICHEN_CPU_COOCCURRENCE_H
#define LICHEN_CPU_COOCCURRENCE_H

#include "cpu/cooccurrence_kernels.h"

/* The most that a thread takes, with any instruction set and for any image. */
int64_t lc_cooccurrence_scratch_bytes(const Cooccurrence *texture);

/* ---- The parts that vectors do not speed up ------------------------------------------------- */

/* Fills in the strip's tables and empties its histogram. `entropies` is the node's second input. */
void lc_prepare_cell_tables(const TextureStrip *strip, const int32_t *entropies);

/* After `match_cells`, it updates the slide's tallies, and gives the totals of the cells. */
void lc_add_matched_cells(const TextureStrip *strip, const Slide *slide);

/* Gives the same totals by sliding a histogram across, and what the entropy ignores. */
void lc_count_cells(const TextureStrip *strip, const Slide *slide);

/* These take the powers of i + j in 64 bits: the first down, and the second across. */
void lc_slide_wide_powers(const TextureStrip *strip, const Slide *slide);
void lc_describe_wide_powers(const TextureStrip *strip, const Slide *slide);

#endif
