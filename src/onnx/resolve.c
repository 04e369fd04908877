/* Takes stock of a model's operators, so that one message can list all that are unsupported. */
#include "onnx/table.h"
#include "runtime/custom.h"

#include <stdlib.h>
#include <string.h>

typedef struct Domain {
    int64_t opset;
    Table kinds; /* By operator name. */
} Domain;

typedef struct Kind {
    const OnnxNode *first;
    uint64_t count;
} Kind;

typedef struct Census {
    Attempt *attempt;
    const CustomOperator *custom;
    Table domains;
    LIST(Kind *) kinds;
} Census;

/* One that the model does not import has opset 0, where no operator exists. */
static Domain *find_domain(Census *census, const char *name) {
    Domain *domain = lc_table_find(&census->domains, name, strlen(name));
    if (domain == NULL) {
        domain = ALLOCATE(census->attempt, Domain, 1);
        lc_table_put(census->attempt, &census->domains, name, strlen(name), domain);
    }
    return domain;
}

static void find_row(const Census *census, OnnxNode *node) {
    if (lc_custom_find(census->custom, node->domain, node->operator_name) != NULL) {
        node->row = &lc_onnx_custom_row;
    } else {
        lc_onnx_find_row(node);
    }
}

static void resolve_node(Census *census, OnnxNode *node) {
    Domain *domain = find_domain(census, node->domain);
    size_t name_size = strlen(node->operator_name);
    node->opset = node->opset != 0 ? node->opset : domain->opset;
    Kind *kind = lc_table_find(&domain->kinds, node->operator_name, name_size);
    if (kind == NULL) {
        find_row(census, node);
        kind = ALLOCATE(census->attempt, Kind, 1);
        kind->first = node;
        lc_table_put(census->attempt, &domain->kinds, node->operator_name, name_size, kind);
        LIST_APPEND(census->attempt, census->kinds, kind);
    }
    kind->count++;
    if (node->opset == kind->first->opset) {
        node->row = kind->first->row;
        node->family = kind->first->family;
        return;
    }
    /* A function may import another opset. A kind is supported only if all its nodes are. */
    find_row(census, node);
    kind->first = node->row == NULL ? node : kind->first;
}

static void resolve_graph(Census *census, const OnnxGraph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        OnnxNode *node = graph->nodes.items[i];
        resolve_node(census, node);
        for (size_t j = 0; j < node->attributes.count; j++) {
            if (node->attributes.items[j]->type == ATTRIBUTE_GRAPH) {
                resolve_graph(census, node->attributes.items[j]->graph);
            }
        }
    }
}

static int compare_kinds(const void *a, const void *b) {
    const OnnxNode *first = (*(Kind *const *)a)->first;
    const OnnxNode *second = (*(Kind *const *)b)->first;
    int by_domain = strcmp(first->domain, second->domain);
    return by_domain != 0 ? by_domain : strcmp(first->operator_name, second->operator_name);
}

static void append_reason(lichen_error *error, const OnnxNode *node) {
    for (const Refusal *refusal = lc_onnx_refusals; refusal->name != NULL; refusal++) {
        if (strcmp(refusal->domain, node->domain) == 0 &&
            strcmp(refusal->name, node->operator_name) == 0) {
            lc_error_append(error, "; %s", refusal->reason);
        }
    }
}

NORETURN static void refuse_unsupported(const Census *census, size_t count) {
    enum { ROOM_FOR_LIST = 700 }; /* Leaves some for the last name, and for the model's path. */
    lichen_error *error = census->attempt->error;
    lc_fail(error, LICHEN_ERROR_UNSUPPORTED, "the model has %zu unsupported operator%s", count,
            count == 1 ? "" : "s");
    size_t listed = 0;
    for (size_t i = 0; i < census->kinds.count && strlen(error->message) < ROOM_FOR_LIST; i++) {
        const OnnxNode *node = census->kinds.items[i]->first;
        if (node->row != NULL) {
            continue;
        }
        lc_error_append(error, "%s %.80s (%.80s, ", listed++ == 0 ? ":" : ",", node->operator_name,
                        onnx_domain_name(node->domain));
        if (node->opset == 0) {
            lc_error_append(error, "which opset_import lacks");
        } else {
            lc_error_append(error, "opset %" PRId64, node->opset);
        }
        append_reason(error, node);
        lc_error_append(error, ")");
    }
    if (listed < count) {
        lc_error_append(error, " and %zu more", count - listed);
    }
    lc_abandon_as_is(census->attempt);
}

void lc_onnx_resolve_operators(Import *import, OnnxModel *model) {
    Census census = {.attempt = import->attempt, .custom = import->operators};
    /* ONNX Runtime's tools may leave its own domain out, and it takes that as imported. */
    find_domain(&census, "com.microsoft")->opset = 1;
    for (size_t i = 0; i < model->opsets.count; i++) {
        find_domain(&census, model->opsets.items[i].domain)->opset = model->opsets.items[i].version;
    }
    resolve_graph(&census, model->graph);
    if (census.kinds.count > 1) {
        qsort((void *)census.kinds.items, census.kinds.count, sizeof(Kind *), compare_kinds);
    }
    size_t unsupported = 0;
    for (size_t i = 0; i < census.kinds.count; i++) {
        const Kind *kind = census.kinds.items[i];
        lichen_operator_use use = {.domain = kind->first->domain,
                                   .name = kind->first->operator_name,
                                   .count = kind->count,
                                   .supported = kind->first->row != NULL};
        LIST_APPEND(import->attempt, import->description->operators, use);
        unsupported += !use.supported;
    }
    if (unsupported > 0 && !import->allows_unsupported) {
        refuse_unsupported(&census, unsupported);
    }
}
