/* Choosing a node's launches, and writing their sources and arguments. */
#ifndef LICHEN_OPENCL_DRAFT_H
#define LICHEN_OPENCL_DRAFT_H

#include "base/integers.h"
#include "graph/map.h"
#include "graph/window.h"
#include "opencl/queue.h"
#include "opencl/sources.h"

typedef struct ClChoice {
    ClDevice *device;
    Graph *graph;
    Arena *plan;
    Node *node;
    Task *task;
    struct Draft *draft; /* Room for one at a time. */
} ClChoice;

/* Each gives the node its launches and returns NULL, or else says why the host must run it. None
 * is called for a node with an empty operand, or with one that the device cannot hold. */
const char *lc_cl_choose_map(const ClChoice *choice);
const char *lc_cl_choose_concat(const ClChoice *choice);
const char *lc_cl_choose_gather(const ClChoice *choice);
const char *lc_cl_choose_gather_at(const ClChoice *choice);
const char *lc_cl_choose_matmul(const ClChoice *choice);
const char *lc_cl_choose_convolution(const ClChoice *choice);
const char *lc_cl_choose_pack(const ClChoice *choice);
const char *lc_cl_choose_window(const ClChoice *choice); /* Depthwise, or a pool. */
const char *lc_cl_choose_resample(const ClChoice *choice);
const char *lc_cl_choose_rows(const ClChoice *choice);
const char *lc_cl_choose_reduce(const ClChoice *choice);
const char *lc_cl_choose_stencil(const ClChoice *choice);
const char *lc_cl_choose_rank(const ClChoice *choice);
const char *lc_cl_choose_lbp(const ClChoice *choice);
const char *lc_cl_choose_cooccurrence(const ClChoice *choice);
const char *lc_cl_choose_deconvolution(const ClChoice *choice);
const char *lc_cl_choose_user_kernel(const ClChoice *choice);

#define TOO_MANY_AXES "its operands have too many axes"
#define TOO_LARGE "an operand is larger than the device's largest allocation"
#define TOO_LARGE_WINDOW "its window has more than three axes, or is too large"
#define UNUSUAL_TYPE "there is no kernel for its element type"

/* Kernels count in 32 bits. */
enum { MOST_DEVICE_ELEMENTS = 1 << 30 };

static inline bool device_holds(const ClDevice *device, int64_t count, int64_t size) {
    return count <= MOST_DEVICE_ELEMENTS &&
           count * size <= device->context.limits.largest_allocation;
}

/* ---- Layouts -------------------------------------------------------------------------------- */

/* An int8: seven sizes or strides, and then a count or an offset. See kernels/common.cl. */
enum { PLACE_RANK = 7, BATCH_RANK = 4, IMAGE = 4, ROW = 5, COLUMN = 6, LAST = 7 };

typedef struct Layout {
    int32_t items[8];
} Layout;

/* For a tensor of at most PLACE_RANK axes, which are the last of a place. */
Layout lc_cl_layout_of(const Tensor *tensor);
Layout lc_cl_sizes_of(const Shape *shape);

/* Views tensors of one shape with as few axes as they allow. False if those are still too many. */
bool lc_cl_simplify(Tensor *tensors, int count);

/* The two int16s of a Window. */
typedef struct WindowLayout {
    int32_t size[4];
    int32_t stride[4];
    int32_t dilation[4];
    int32_t pad_before[4];
    int32_t pad_after[4];
    int32_t input_size[4];
    int32_t input_pitch[4];
    int32_t positions[4];
} WindowLayout;

/* False if the window has too many axes, or numbers that are too large. */
bool lc_cl_lay_window(const WindowAttributes *window, const Tensor *input, WindowLayout *layout);

/* ---- Drafts --------------------------------------------------------------------------------- */

enum { MOST_ARGUMENTS = 80, MOST_WRITTEN = 8192 };

/* A launch that is being put together. Arguments are passed in the kernel's order. */
typedef struct Draft {
    const ClChoice *choice;
    char written[MOST_WRITTEN]; /* The longest map takes half of it. */
    size_t length;
    Argument arguments[MOST_ARGUMENTS];
    int argument_count;
} Draft;

/* `name` is the step's, and tells apart the programs that are written alike. */
Draft *lc_cl_draft(const ClChoice *choice, const char *name);

void lc_cl_write(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

void lc_cl_pass(Draft *draft, const void *value, size_t size);
void lc_cl_pass_int(Draft *draft, int64_t number);
void lc_cl_pass_layout(Draft *draft, Layout layout);
void lc_cl_pass_window(Draft *draft, const WindowLayout *window);
void lc_cl_pass_buffer(Draft *draft, const Tensor *tensor);

/* The buffer, and then lc_cl_layout_of. */
void lc_cl_pass_tensor(Draft *draft, const Tensor *tensor);

/* Passes the sizes that `run_of` takes, and returns how many groups they need. */
int64_t lc_cl_pass_runs(Draft *draft, const Shape *shape);

/* Adds it to the node's task. The launch has its size and its work, and may have a variant.
 * One that comes with its program needs no parts. */
void lc_cl_launch(Draft *draft, const char *const *parts, Launch launch);

/* The same for a kernel of one part, in groups of the usual size. */
void lc_cl_launch_groups(Draft *draft, const char *part, int64_t groups, double work);

/* ---- Emitters ------------------------------------------------------------------------------- */

/* The name of a type in a kernel, or NULL. */
const char *lc_cl_type_name(const ClDevice *device, lichen_type type);

/* An integer type of the same width, for moving elements; or LICHEN_STRING if there is none. */
lichen_type lc_cl_type_for_moving(lichen_type type);

/* NULL if the device can compute the program, and else why not. */
const char *lc_cl_check_program(const ClDevice *device, const MapProgram *program);

/* Writes `emit`, and passes what it needs. `tensors` are the output and then the operands, with at
 * most PLACE_RANK axes. If `takes_value`, the first operand is the kernel's value instead. */
void lc_cl_pass_emitter(Draft *draft, const MapProgram *program, const Tensor *tensors,
                        bool takes_value);

/* One that only stores the value. */
void lc_cl_pass_output(Draft *draft, const Tensor *output);

/* One that applies the node's epilogue. `view` gives each of its tensors the axes of a place; NULL
 * leaves them as they are. */
void lc_cl_pass_epilogue(Draft *draft, Tensor (*view)(const Tensor *));

#endif
