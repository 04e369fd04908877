/* Finds each node's row in the operator table. */
#include "onnx/table.h"
#include "runtime/census.h"
#include "runtime/custom.h"

#include <string.h>

typedef struct Domain {
    int64_t opset;
    Table resolved; /* The latest node that was looked up, by its operator's name. */
} Domain;

typedef struct Resolver {
    Import *import;
    Table domains;
    Census census;
} Resolver;

/* One that the model does not import has opset 0, where no operator exists. */
static Domain *find_domain(Resolver *resolver, const char *name) {
    Attempt *attempt = resolver->import->attempt;
    Domain *domain = lc_table_find(&resolver->domains, name, strlen(name));
    if (domain == NULL) {
        domain = ALLOCATE(attempt, Domain, 1);
        lc_table_put(attempt, &resolver->domains, name, strlen(name), domain);
    }
    return domain;
}

static void find_row(const Resolver *resolver, Domain *domain, OnnxNode *node) {
    size_t name_size = strlen(node->operator_name);
    const OnnxNode *like = lc_table_find(&domain->resolved, node->operator_name, name_size);
    /* A function may import another opset. */
    if (like != NULL && like->opset == node->opset) {
        node->row = like->row;
        node->family = like->family;
        return;
    }
    if (lc_custom_find(resolver->import->operators, node->domain, node->operator_name) != NULL) {
        node->row = &lc_onnx_custom_row;
    } else {
        lc_onnx_find_row(node);
    }
    lc_table_put(resolver->import->attempt, &domain->resolved, node->operator_name, name_size,
                 node);
}

static const char *explain_lack(Import *import, const OnnxNode *node) {
    const char *domain = onnx_domain_name(node->domain);
    const char *remark = node->opset == 0
                             ? lc_import_text(import, "%.80s, which opset_import lacks", domain)
                             : lc_import_text(import, "%.80s, opset %" PRId64, domain, node->opset);
    for (const Refusal *refusal = lc_onnx_refusals; refusal->name != NULL; refusal++) {
        if (strcmp(refusal->domain, node->domain) == 0 &&
            strcmp(refusal->name, node->operator_name) == 0) {
            return lc_import_text(import, "%s; %s", remark, refusal->reason);
        }
    }
    return remark;
}

static void resolve_node(Resolver *resolver, OnnxNode *node) {
    Domain *domain = find_domain(resolver, node->domain);
    node->opset = node->opset != 0 ? node->opset : domain->opset;
    find_row(resolver, domain, node);
    lichen_operator_use use = {node->domain, node->operator_name, 1, node->row != NULL};
    lc_census_add(&resolver->census, use,
                  use.supported ? NULL : explain_lack(resolver->import, node));
}

static void resolve_graph(Resolver *resolver, const OnnxGraph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        OnnxNode *node = graph->nodes.items[i];
        resolve_node(resolver, node);
        for (size_t j = 0; j < node->attributes.count; j++) {
            if (node->attributes.items[j]->type == ATTRIBUTE_GRAPH) {
                resolve_graph(resolver, node->attributes.items[j]->graph);
            }
        }
    }
}

void lc_onnx_resolve_operators(Import *import, OnnxModel *model) {
    Resolver resolver = {.import = import, .census = {.import = import}};
    /* ONNX Runtime's tools may leave its own domain out, and it takes that as imported. */
    find_domain(&resolver, "com.microsoft")->opset = 1;
    for (size_t i = 0; i < model->opsets.count; i++) {
        const OnnxOpset *opset = &model->opsets.items[i];
        find_domain(&resolver, opset->domain)->opset = opset->version;
    }
    resolve_graph(&resolver, model->graph);
    lc_census_finish(&resolver.census, NULL);
}
