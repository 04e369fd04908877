#include "graph/einsum.h"

#include "graph/map.h"
#include "graph/matmul.h"
#include "graph/reduce.h"
#include "graph/views.h"

/* The next pair is chosen among this many terms, which keeps planning linear. */
enum { CANDIDATES = 8 };

typedef uint64_t LabelSet;

/* A tensor whose axes have distinct labels, and none of them size 1. */
typedef struct Term {
    Tensor *tensor;
    Labels labels;
    LabelSet set;
} Term;

typedef struct Einsum {
    Graph *graph;
    int64_t sizes[LABEL_COUNT];
    int uses[LABEL_COUNT]; /* By the terms that are left, and by the output. */
} Einsum;

static bool has(LabelSet set, int label) {
    return set >> label & 1;
}

static int axis_of(const Labels *labels, int label) {
    int axis = 0;
    while (axis < labels->count && labels->items[axis] != label) {
        axis++;
    }
    return axis;
}

static void count_uses(Einsum *einsum, const Labels *labels, int change) {
    for (int i = 0; i < labels->count; i++) {
        einsum->uses[labels->items[i]] += change;
    }
}

/* `labels`, followed by those of `more` that are in the set. */
static Labels joined(const Einsum *einsum, Labels labels, const Labels *more, LabelSet set) {
    for (int i = 0; i < more->count; i++) {
        if (!has(set, more->items[i])) {
            continue;
        }
        if (labels.count == MAX_RANK) {
            lc_reject(einsum->graph, "a product would have more than %d axes", MAX_RANK);
        }
        labels.items[labels.count++] = more->items[i];
    }
    return labels;
}

static Shape shape_of(const Einsum *einsum, const Labels *labels) {
    int64_t dims[MAX_RANK] = {0};
    for (int i = 0; i < labels->count; i++) {
        dims[i] = einsum->sizes[labels->items[i]];
    }
    return lc_checked_shape(einsum->graph, dims, labels->count);
}

/* `tensor` has the right elements in the right order, but may group them otherwise. */
static Term term_of(const Einsum *einsum, Tensor *tensor, Labels labels) {
    Term term = {lc_reshape(einsum->graph, tensor, shape_of(einsum, &labels)), labels, 0};
    for (int i = 0; i < labels.count; i++) {
        term.set |= (LabelSet)1 << labels.items[i];
    }
    return term;
}

/* A view with the axes `to`. Axes that share a label add their strides, which walks the diagonal,
 * and a label that the tensor lacks is broadcast. */
static Tensor *relabel(const Einsum *einsum, Tensor *tensor, const Labels *from, const Labels *to) {
    Tensor *view = lc_new_view(einsum->graph, tensor);
    view->shape = shape_of(einsum, to);
    for (int axis = 0; axis < to->count; axis++) {
        view->strides[axis] = 0;
        for (int i = 0; i < from->count; i++) {
            view->strides[axis] += from->items[i] == to->items[axis] ? tensor->strides[i] : 0;
        }
    }
    return view;
}

static Term first_term(Einsum *einsum, Tensor *tensor, const Labels *labels) {
    Labels distinct = {0};
    for (int axis = 0; axis < labels->count; axis++) {
        int label = labels->items[axis];
        int64_t size = tensor_dim(tensor, axis);
        int first = axis_of(labels, label);
        bool is_settled = einsum->sizes[label] != 1 && size != 1;
        int64_t expected =
            is_settled && first == axis ? einsum->sizes[label] : tensor_dim(tensor, first);
        if (size != expected) {
            lc_reject(einsum->graph,
                      "axis %d of the shape %s has the label of an axis of size %" PRId64, axis,
                      lc_shape_text(&tensor->shape).text, expected);
        }
        if (size != 1 && first == axis) {
            einsum->sizes[label] = size;
            distinct.items[distinct.count++] = label;
        }
    }
    count_uses(einsum, &distinct, 1);
    return term_of(einsum, relabel(einsum, tensor, labels, &distinct), distinct);
}

/* Sums over the labels that nothing else has. */
static Term sum_own_labels(Einsum *einsum, Term term) {
    AxisSet axes = 0;
    Labels kept = {0};
    for (int axis = 0; axis < term.labels.count; axis++) {
        if (einsum->uses[term.labels.items[axis]] == 1) {
            axes |= 1U << axis;
        } else {
            kept.items[kept.count++] = term.labels.items[axis];
        }
    }
    return axes == 0
               ? term
               : term_of(einsum, lc_reduce(einsum->graph, REDUCE_SUM, term.tensor, axes), kept);
}

/* The labels that the product of two terms sums over. */
static LabelSet inner_labels(const Einsum *einsum, const Term *a, const Term *b) {
    LabelSet inner = 0;
    for (int i = 0; i < a->labels.count; i++) {
        int label = a->labels.items[i];
        inner |= (LabelSet)(has(b->set, label) && einsum->uses[label] == 2) << label;
    }
    return inner;
}

static double count_elements(const Einsum *einsum, LabelSet set) {
    double count = 1;
    for (int label = 0; label < LABEL_COUNT; label++) {
        count *= has(set, label) ? (double)einsum->sizes[label] : 1;
    }
    return count;
}

/* The term as [batch..., rows, columns]. */
static Tensor *as_matrices(const Einsum *einsum, const Term *term, const Labels *batch,
                           const Labels *rows, const Labels *columns) {
    Labels order = joined(einsum, joined(einsum, *batch, rows, term->set), columns, term->set);
    Tensor *view = relabel(einsum, term->tensor, &term->labels, &order);
    Shape shape = view->shape;
    shape.dims[batch->count] = shape_span(&view->shape, batch->count, order.count - columns->count);
    shape.dims[batch->count + 1] =
        shape_span(&view->shape, order.count - columns->count, order.count);
    shape.rank = batch->count + 2;
    return lc_reshape(einsum->graph, view, shape);
}

static Term multiply_terms(Einsum *einsum, const Term *a, const Term *b) {
    Graph *graph = einsum->graph;
    LabelSet summed = inner_labels(einsum, a, b);
    Labels none = {0};
    Labels inner = joined(einsum, none, &a->labels, summed);
    Labels batch = joined(einsum, none, &a->labels, b->set & ~summed);
    Labels rows = joined(einsum, none, &a->labels, ~b->set);
    Labels columns = joined(einsum, none, &b->labels, ~a->set);
    Labels labels;
    Tensor *product;
    if (summed == 0 || rows.count + columns.count == 0) {
        labels = joined(einsum, a->labels, &columns, b->set);
        product = lc_binary(graph, MAP_MULTIPLY, relabel(einsum, a->tensor, &a->labels, &labels),
                            relabel(einsum, b->tensor, &b->labels, &labels));
    } else {
        labels = joined(einsum, joined(einsum, batch, &rows, a->set), &columns, b->set);
        product = lc_matmul(graph, as_matrices(einsum, a, &batch, &rows, &inner),
                            as_matrices(einsum, b, &batch, &inner, &columns));
    }
    count_uses(einsum, &a->labels, -1);
    count_uses(einsum, &b->labels, -1);
    count_uses(einsum, &labels, 1);
    return sum_own_labels(einsum, term_of(einsum, product, labels));
}

/* Replaces the two terms that have the smallest product by that product. */
static void multiply_best_pair(Einsum *einsum, Term *terms, int count, LabelSet last_output) {
    int left = count - 2;
    int right = count - 1;
    double least = -1;
    for (int i = count > CANDIDATES ? count - CANDIDATES : 0; i < count; i++) {
        for (int j = i + 1; j < count; j++) {
            LabelSet kept =
                (terms[i].set | terms[j].set) & ~inner_labels(einsum, &terms[i], &terms[j]);
            double size = count_elements(einsum, kept);
            if (least < 0 || size < least) {
                least = size;
                left = i;
                right = j;
            }
        }
    }
    /* The right side is packed, so weights go there. Otherwise it gives the output's last axis. */
    const Term *a = &terms[left];
    const Term *b = &terms[right];
    bool swaps = a->tensor->dependence != b->tensor->dependence
                     ? a->tensor->dependence < b->tensor->dependence
                     : (a->set & ~b->set & last_output) != 0;
    terms[left] = swaps ? multiply_terms(einsum, b, a) : multiply_terms(einsum, a, b);
    terms[right] = terms[count - 1];
}

Tensor *lc_einsum(Graph *graph, Tensor *const *operands, const Labels *labels, int count,
                  const Labels *output) {
    Einsum einsum = {.graph = graph};
    for (int label = 0; label < LABEL_COUNT; label++) {
        einsum.sizes[label] = 1;
    }
    count_uses(&einsum, output, 1);
    Term *terms = ALLOCATE(graph->attempt, Term, (size_t)count);
    for (int i = 0; i < count; i++) {
        lc_require_number(graph, operands[i]);
        lc_require_same_type(graph, operands[0], operands[i]);
        terms[i] = first_term(&einsum, operands[i], &labels[i]);
    }
    for (int i = 0; i < count; i++) {
        terms[i] = sum_own_labels(&einsum, terms[i]);
    }
    LabelSet last_output = output->count > 0 ? (LabelSet)1 << output->items[output->count - 1] : 0;
    for (; count > 1; count--) {
        multiply_best_pair(&einsum, terms, count, last_output);
    }
    return relabel(&einsum, terms[0].tensor, &terms[0].labels, output);
}
