#include "operations.h"

static lichen_status next_number_option(const Call *call, lichen_options *options) {
    lichen_option option = (lichen_option)next_integer(call->request);
    return lichen_options_set(options, option, next_integer(call->request), call->error);
}

static lichen_status next_text_option(const Call *call, lichen_options *options) {
    lichen_option option = (lichen_option)next_integer(call->request);
    return lichen_options_set_text(options, option, next_text(call->request), call->error);
}

static lichen_status next_external_data(const Call *call, lichen_options *options) {
    const char *name = next_text(call->request);
    const void *bytes = next_pointer(call->request);
    size_t size = (size_t)next_integer(call->request);
    return lichen_options_add_external_data(options, name, bytes, size, LICHEN_BORROW, call->error);
}

typedef lichen_status (*ItemReader)(const Call *call, lichen_options *options);

lichen_status next_options(const Call *call, lichen_options **options) {
    static const ItemReader lists[] = {next_number_option, next_text_option, next_external_data};
    *options = lichen_options_create(call->error);
    if (*options == NULL) {
        return call->error->code;
    }
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (int64_t left = next_integer(call->request); left > 0; left--) {
            lichen_status status = lists[list](call, *options);
            if (status != LICHEN_OK) {
                return status;
            }
        }
    }
    return LICHEN_OK;
}
