/* Compiling and launching a user's own kernel. */
#include "graph/user_kernel.h"
#include "opencl/draft.h"

#include <string.h>

typedef struct Compiling {
    ClDevice *device;
    Graph graph;
    const char *source;
} Compiling;

static void compile(void *context) {
    Compiling *compiling = context;
    lc_cl_find_program(compiling->device, &compiling->graph, (Source){compiling->source, NULL});
}

void lc_cl_compile_user_source(const Device *device, Attempt *attempt, const char *source) {
    Compiling compiling = {(ClDevice *)device, {.attempt = attempt}, source};
    if (lc_attempt(attempt, compile, &compiling)) {
        return;
    }
    /* The device is not at fault, and the log is all that the user needs. */
    static const char before_log[] = "(CL_BUILD_PROGRAM_FAILURE)";
    lichen_error failure = *attempt->error;
    const char *status = strstr(failure.message, before_log);
    if (status != NULL) {
        lc_fail(attempt->error, LICHEN_ERROR_ARGUMENT, "the source does not compile%s",
                status + strlen(before_log));
    }
    lc_abandon_as_is(attempt);
}

static void launch_kernel(const ClChoice *choice) {
    const UserKernel *kernel = choice->node->attributes;
    const Tensor *output = node_output(choice->node, 0);
    Tensor *const *next_input = choice->node->operands;
    Draft *draft = lc_cl_draft(choice, "user_kernel");
    for (int i = 0; i < kernel->argument_count; i++) {
        const UserArgument *argument = &kernel->arguments[i];
        if (argument->kind == USER_NUMBER) {
            lc_cl_pass(draft, argument->bytes, (size_t)argument->size);
        } else {
            lc_cl_pass_buffer(draft, argument->kind == USER_OUTPUT ? output : *next_input++);
        }
    }
    Launch launch = {.compiled = lc_cl_find_program(choice->device, choice->graph,
                                                    (Source){kernel->source, NULL}),
                     .name = kernel->name,
                     .range = {(size_t)tensor_dim(output, 1), (size_t)tensor_dim(output, 0)}};
    lc_cl_launch(draft, NULL, launch);
}

/* What a kernel leaves unwritten would otherwise show an earlier tile. */
static void launch_clearing(const ClChoice *choice) {
    Tensor output = *node_output(choice->node, 0);
    output.type = lc_cl_type_for_moving(output.type);
    lc_cl_simplify(&output, 1);
    MapProgram zeros = {1, 0, {{.op = MAP_CONSTANT, .type = (uint8_t)output.type}}};
    Draft *draft = lc_cl_draft(choice, "map");
    int64_t groups = lc_cl_pass_runs(draft, &output.shape);
    lc_cl_pass_emitter(draft, &zeros, &output, false);
    lc_cl_launch_groups(draft, lc_cl_map_source, groups, (double)tensor_count(&output));
}

const char *lc_cl_choose_user_kernel(const ClChoice *choice) {
    launch_clearing(choice);
    launch_kernel(choice);
    return NULL;
}
