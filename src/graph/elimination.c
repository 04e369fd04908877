#include "graph/elimination.h"

#include "graph/views.h"

#include <math.h>

/* The operands are row-major. For an inverse, the identity stands to the right of the matrix. */
typedef struct Tableau {
    Number *cells;
    int64_t size;
    int64_t width;
} Tableau;

static Number *row_of(const Tableau *tableau, int64_t row) {
    return tableau->cells + row * tableau->width;
}

/* Swaps the row with the largest element of the column onto the diagonal. True if it had to. */
static bool choose_pivot(const Tableau *tableau, int64_t column) {
    Number *diagonal = row_of(tableau, column);
    Number *best = diagonal;
    for (int64_t row = column + 1; row < tableau->size; row++) {
        if (!(fabs(row_of(tableau, row)[column].real) <= fabs(best[column].real))) {
            best = row_of(tableau, row);
        }
    }
    for (int64_t i = column; i < tableau->width; i++) {
        Number swapped = diagonal[i];
        diagonal[i] = best[i];
        best[i] = swapped;
    }
    return best != diagonal;
}

/* Returns the determinant. */
static double eliminate(const Tableau *tableau, const Call *call) {
    bool inverts = tableau->width > tableau->size;
    double determinant = 1;
    for (int64_t column = 0; column < tableau->size && !call_is_cancelled(call); column++) {
        double sign = choose_pivot(tableau, column) ? -1 : 1;
        Number *source = row_of(tableau, column);
        double pivot = source[column].real;
        if (pivot == 0 && !inverts) {
            return 0;
        }
        determinant *= sign * pivot;
        for (int64_t i = column; i < tableau->width; i++) {
            source[i].real /= pivot;
        }
        for (int64_t row = inverts ? 0 : column; row < tableau->size; row++) {
            Number *target = row_of(tableau, row);
            double factor = target[column].real;
            for (int64_t i = column; i < tableau->width && row != column; i++) {
                target[i].real -= factor * source[i].real;
            }
        }
    }
    return determinant;
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *input = node->operands[0];
    bool inverts = *(const bool *)node->attributes;
    int64_t size = tensor_dim(input, -1);
    int64_t row_bytes = size * type_size(input->type);
    Tableau tableau = {(Number *)call->scratch, size, inverts ? 2 * size : size};
    char *output = call_output(node, call, 0);
    for (int64_t matrix = 0; matrix < shape_span(&input->shape, 0, input->shape.rank - 2);
         matrix++) {
        for (int64_t row = 0; row < size; row++) {
            const char *source = (const char *)call->data[0] + (matrix * size + row) * row_bytes;
            lc_load_numbers(input->type, source, 1, size, row_of(&tableau, row));
            for (int64_t i = size; i < tableau.width; i++) {
                row_of(&tableau, row)[i].real = i == size + row;
            }
        }
        double determinant = eliminate(&tableau, call);
        if (!inverts) {
            lc_store_real(input->type, output, matrix, determinant);
        }
        for (int64_t row = 0; row < size && inverts; row++) {
            lc_store_numbers(input->type, output + (matrix * size + row) * row_bytes, 1, size,
                             row_of(&tableau, row) + size);
        }
    }
    return true;
}

static const Primitive elimination_primitive = {
    .name = "elimination", .attributes_size = sizeof(bool), .reference = run_reference};

static Tensor *add_node(Graph *graph, Tensor *matrices, bool inverts) {
    lc_require_float(graph, matrices);
    Shape shape = matrices->shape;
    if (shape.rank < 2 || tensor_dim(matrices, -1) != tensor_dim(matrices, -2)) {
        lc_reject(graph, "the input has shape %s; expected square matrices",
                  lc_shape_text(&shape).text);
    }
    size_t cells = (size_t)shape_span(&shape, shape.rank - 2, shape.rank) * (inverts ? 2 : 1);
    shape.rank -= inverts ? 0 : 2;
    Tensor *operands[] = {lc_row_major(graph, matrices),
                          lc_new_tensor(graph, matrices->type, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &elimination_primitive,
                               .attributes = &inverts,
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 1,
                               .scratch_bytes = cells * sizeof(Number)});
    return operands[1];
}

Tensor *lc_determinant(Graph *graph, Tensor *matrices) {
    return add_node(graph, matrices, false);
}

Tensor *lc_inverse(Graph *graph, Tensor *matrices) {
    return add_node(graph, matrices, true);
}
