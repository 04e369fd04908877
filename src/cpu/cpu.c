#include "cpu/cpu.h"

#include "cpu/choice.h"
#include "graph/cooccurrence.h"
#include "graph/deconvolution.h"
#include "graph/lbp.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/rank.h"
#include "graph/resample.h"
#include "graph/stencil.h"
#include "graph/window.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

typedef struct InstructionSet {
    const CpuKernels *kernels;
    unsigned feature;
} InstructionSet;

static const InstructionSet instruction_sets[] = {
#if defined(LICHEN_EMULATE_AVX512)
    {&lc_dot_kernels_avx512, CPU_HAS_AVX2},
    {&lc_kernels_avx512, CPU_HAS_AVX2},
#elif defined(LICHEN_HAVE_AVX512)
#ifdef LICHEN_HAVE_AVX512_DOT
    {&lc_dot_kernels_avx512, CPU_HAS_AVX512_VNNI},
#endif
    {&lc_kernels_avx512, CPU_HAS_AVX512},
#endif
#ifdef LICHEN_HAVE_AVX2_DOT
    {&lc_dot_kernels_avx2, CPU_HAS_AVX_VNNI},
#endif
#ifdef LICHEN_HAVE_AVX2
    {&lc_kernels_avx2, CPU_HAS_AVX2},
#endif
#ifdef LICHEN_HAVE_SSE2
    {&lc_kernels_sse2, CPU_HAS_SSE2},
#endif
#ifdef LICHEN_HAVE_NEON_DOT
    {&lc_dot_kernels_neon, CPU_HAS_NEON_DOT},
#endif
#ifdef LICHEN_HAVE_NEON
    {&lc_kernels_neon, CPU_HAS_NEON},
#endif
    {&lc_kernels_plain, 0},
};

const CpuKernels *lc_cpu_usable_kernels(size_t index) {
    unsigned features = lc_os_cpu_features();
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++) {
        if ((instruction_sets[i].feature & ~features) == 0 && index-- == 0) {
            return instruction_sets[i].kernels;
        }
    }
    return NULL;
}

const CpuKernels *lc_cpu_chosen_kernels(void) {
    /* A cap that names a set which this processor lacks is above all that it has. */
    char cap[16];
    bool is_capped = lc_os_environment("LICHEN_ISA", cap, sizeof cap);
    for (size_t i = 0; is_capped && lc_cpu_usable_kernels(i) != NULL; i++) {
        if (strcmp(lc_cpu_usable_kernels(i)->name, cap) == 0) {
            return lc_cpu_usable_kernels(i);
        }
    }
    return lc_cpu_usable_kernels(0);
}

static int default_threads(void) {
    char text[16];
    int64_t asked =
        lc_os_environment("LICHEN_THREADS", text, sizeof text) ? strtol(text, NULL, 10) : 0;
    return (int)min_i64(asked > 0 ? asked : lc_os_cpu_count(), POOL_MAX_THREADS);
}

static bool has_empty_input(const Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        if (tensor_count(node->operands[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void choose_for_arithmetic(const Choice *choice) {
    const Node *node = choice->node;
    if (node->primitive == &lc_matmul_primitive) {
        lc_choose_matmul(choice);
    } else if (node->primitive == &lc_convolve_primitive) {
        int64_t groups = ((const WindowAttributes *)node->attributes)->groups;
        bool is_depthwise = groups > 1 && node->operands[0]->type == LICHEN_F32 &&
                            groups == tensor_dim(node->operands[0], -1) &&
                            groups == tensor_dim(node_output(node, 0), -1);
        if (is_depthwise) {
            lc_choose_depthwise(choice);
        } else {
            lc_choose_convolution(choice);
        }
    } else if (node->primitive == &lc_recurrent_primitive) {
        lc_choose_recurrent(choice);
    } else if (node->primitive == &lc_pool_primitive) {
        lc_choose_pool(choice);
    } else if (node->primitive == &lc_resample_primitive) {
        lc_choose_resample(choice);
    } else if (node->primitive == &lc_row_primitive) {
        lc_choose_rows(choice);
    } else if (node->primitive == &lc_reduce_primitive) {
        lc_choose_reduce(choice);
    }
}

static void choose_kernel(const Device *device, Graph *graph, Arena *plan, Node *node) {
    Choice choice = {(const CpuDevice *)device, graph, plan, node};
    const Tensor *output = node_output(node, 0);
    bool is_map = node->primitive == &lc_map_primitive;
    if (has_empty_input(node)) {
        return;
    }
    if (node->primitive == &lc_concat_primitive || (is_map && map_is_copy(node->attributes))) {
        lc_choose_copy(&choice);
    } else if (is_map) {
        lc_choose_map(&choice);
    } else if (node->primitive == &lc_stencil_primitive) {
        lc_choose_stencil(&choice);
    } else if (node->primitive == &lc_rank_primitive) {
        lc_choose_rank(&choice);
    } else if (node->primitive == &lc_lbp_primitive) {
        lc_choose_lbp(&choice);
    } else if (node->primitive == &lc_cooccurrence_primitive) {
        lc_choose_cooccurrence(&choice);
    } else if (node->primitive == &lc_deconvolution_primitive) {
        lc_choose_deconvolution(&choice);
    } else if (node->input_count > 0 && (node->operands[0]->type == LICHEN_F32 || node->is_exact) &&
               output->buffer->dependence != DEPENDS_ON_WEIGHTS) {
        /* What reads only weights may be folded by its reference, so it keeps its operands. */
        choose_for_arithmetic(&choice);
    }
}

CpuDevice lc_cpu_device(const CpuKernels *kernels, int threads) {
    Device device = {.name = "cpu",
                     .threads = threads > 0 ? threads : default_threads(),
                     .choose_kernel = choose_kernel,
                     .join_steps = lc_join_steps};
    return (CpuDevice){device, kernels, (int64_t)lc_os_cpu_l2_bytes(), .uses_winograd = true};
}
