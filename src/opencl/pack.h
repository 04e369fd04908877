/* The right side of a product, as its kernels read it: panels of PANEL columns, each row after row.
 *
 * Each tap's rows are padded with zeros to a multiple of four. A panel's are then padded to whole
 * steps of any tile, and its end has as many zeros as a tap has rows. */
#ifndef LICHEN_OPENCL_PACK_H
#define LICHEN_OPENCL_PACK_H

#include "opencl/draft.h"

enum { PANEL = 16, LONGEST_STEP = 32 };

static inline int64_t count_panel_rows(int64_t taps, int64_t depth) {
    return round_up(taps * round_up(depth, 4) + divide_up(depth, PANEL), LONGEST_STEP);
}

extern const Primitive lc_cl_pack_primitive;

/* From [BATCH_RANK axes..., taps, depth, columns] to [BATCH_RANK axes..., panels, rows, PANEL]. A
 * matrix that is broadcast is packed once. NULL if the device cannot hold the result. */
Tensor *lc_cl_pack(const ClChoice *choice, const Tensor *matrices);

#endif
