/* The list of custom operators that a caller has registered. */
#include "runtime/custom.h"

#include <string.h>

bool lc_custom_add(CustomOperator **list, const lichen_operator *definition, lichen_error *error) {
    size_t domain_size = strlen(definition->domain) + 1;
    size_t name_size = strlen(definition->name) + 1;
    size_t size = sizeof(CustomOperator) + domain_size + name_size;
    CustomOperator *added = lc_heap_allocate(NULL, size);
    if (added == NULL) {
        return lc_fail_memory(error, size);
    }
    char *text = (char *)(added + 1);
    *added = (CustomOperator){{1}, *list, *definition};
    added->definition.domain = memcpy(text, definition->domain, domain_size);
    added->definition.name = memcpy(text + domain_size, definition->name, name_size);
    *list = added;
    return true;
}

const lichen_operator *lc_custom_find(const CustomOperator *list, const char *domain,
                                      const char *name) {
    for (; list != NULL; list = list->older) {
        const lichen_operator *definition = &list->definition;
        bool is_in_domain = domain == NULL || strcmp(definition->domain, domain) == 0;
        if (is_in_domain && strcmp(definition->name, name) == 0) {
            return definition;
        }
    }
    return NULL;
}

CustomOperator *lc_custom_retain(CustomOperator *list) {
    if (list != NULL) {
        atomic_add(&list->references, 1);
    }
    return list;
}

void lc_custom_release(CustomOperator *list) {
    while (list != NULL && atomic_add(&list->references, -1) == 1) {
        CustomOperator *ended = list;
        list = ended->older;
        if (ended->definition.release != NULL) {
            ended->definition.release(ended->definition.user_data);
        }
        lc_heap_free(ended);
    }
}
