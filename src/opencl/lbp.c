/* The launch for local binary patterns. */
#include "graph/lbp.h"
#include "opencl/draft.h"

/* A Point of the kernel. */
typedef struct DevicePoint {
    int64_t parts[LBP_CORNERS];
    float weights[LBP_CORNERS];
    int32_t rows[LBP_CORNERS];
    int32_t columns[LBP_CORNERS];
    int32_t is_on_pixel[4];
} DevicePoint;

/* They become the node's second input. */
static const Tensor *add_points(const ClChoice *choice, int64_t bands) {
    Node *node = choice->node;
    Attempt *attempt = choice->graph->attempt;
    const LbpAttributes *lbp = node->attributes;
    DevicePoint *points = ALLOCATE(attempt, DevicePoint, (size_t)lbp->point_count);
    for (int64_t number = 0; number < lbp->point_count; number++) {
        LbpPoint point = lc_lbp_point(lbp, number);
        points[number].is_on_pixel[0] = lbp_is_on_pixel(&point);
        for (int i = 0; i < LBP_CORNERS; i++) {
            points[number].parts[i] = point.weights[i];
            points[number].weights[i] = lbp_real_weight(&point, i);
            points[number].rows[i] = (int32_t)point.rows[i];
            points[number].columns[i] = (int32_t)(point.columns[i] * bands);
        }
    }
    Shape shape = SHAPE(lbp->point_count, sizeof(DevicePoint));
    Tensor *operands[] = {node->operands[0], lc_constant(choice->graph, LICHEN_U8, shape, points),
                          node->operands[1]};
    node->operands = lc_duplicate_in(attempt, attempt->arena, operands, sizeof operands);
    node->input_count++;
    return operands[1];
}

const char *lc_cl_choose_lbp(const ClChoice *choice) {
    const LbpAttributes *lbp = choice->node->attributes;
    const Tensor *image = choice->node->operands[0];
    const Tensor *result = node_output(choice->node, 0);
    int64_t bands = tensor_dim(image, 2);
    if (!choice->device->context.limits.has_int64) {
        return "the device has no 64-bit integers";
    }
    Draft *draft = lc_cl_draft(choice, "lbp");
    lc_cl_write(draft, "#define Sample %s\n#define IS_FLOAT %d\n",
                lc_cl_type_name(choice->device, image->type), image->type == LICHEN_F32);
    int64_t groups = lc_cl_pass_runs(draft, &SHAPE(lbp->crop.height, lbp->crop.width * bands));
    lc_cl_pass_buffer(draft, image);
    lc_cl_pass_int(draft, image->offset);
    lc_cl_pass_buffer(draft, result);
    lc_cl_pass_int(draft, result->offset);
    lc_cl_pass_int(draft, type_size(result->type));
    int32_t size[] = {(int32_t)(tensor_dim(image, 1) * bands), (int32_t)tensor_dim(image, 0)};
    int32_t corner[] = {(int32_t)(lbp->crop.left * bands), (int32_t)lbp->crop.top};
    lc_cl_pass(draft, size, sizeof size);
    lc_cl_pass(draft, corner, sizeof corner);
    lc_cl_pass_buffer(draft, add_points(choice, bands));
    lc_cl_pass_int(draft, lbp->point_count);
    lc_cl_pass(draft, &(float){1 / (float)lbp->point_count}, sizeof(float));
    lc_cl_pass_int(draft, lbp->method);
    lc_cl_launch_groups(draft, lc_cl_lbp_source, groups,
                        (double)(tensor_count(result) * lbp->point_count * LBP_CORNERS));
    return NULL;
}
