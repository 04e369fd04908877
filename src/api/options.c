#include "api/options.h"

#include "api/arguments.h"
#include "base/integers.h"
#include "opencl/context.h"
#include "os/pool.h"

#include <stdlib.h>
#include <string.h>

lichen_options *lichen_options_create(lichen_error *error) {
    lichen_options *options = lc_heap_allocate_zeroed(NULL, sizeof *options);
    if (options == NULL) {
        lc_fail_memory(error, sizeof *options);
    }
    return options;
}

void lichen_options_release(lichen_options *options) {
    if (options == NULL) {
        return;
    }
    lc_custom_release(options->operators);
    lc_heap_free((void *)options->import.dl4j_version);
    while (options->supplied != NULL) {
        SuppliedData *data = options->supplied;
        options->supplied = data->next;
        lc_heap_free(data);
    }
    lc_heap_free(options);
}

static bool set_flag(bool *flag, bool meaning_of_one, int64_t value, lichen_error *error) {
    if (value != 0 && value != 1) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the option is %" PRId64 "; expected 0 or 1",
                       value);
    }
    *flag = (value == 1) == meaning_of_one;
    return true;
}

static bool set_limit(int64_t *limit, int64_t value, lichen_error *error) {
    if (value < 0) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the limit is %" PRId64 "; expected more than 0, or 0 for the default",
                       value);
    }
    /* Sums with a limit then cannot overflow. */
    *limit = min_i64(value, (int64_t)1 << 60);
    return true;
}

static bool set_option(lichen_options *options, lichen_option option, int64_t value,
                       lichen_error *error) {
    switch (option) {
    case LICHEN_OPTION_THREADS:
        if (value < 0) {
            return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                           "the thread count is %" PRId64 "; expected 0 or more", value);
        }
        options->threads = (int)min_i64(value, POOL_MAX_THREADS);
        return true;
    case LICHEN_OPTION_SEED:
        options->seed = value;
        return true;
    case LICHEN_OPTION_MEMORY_LIMIT:
        return set_limit(&options->memory_limit, value, error);
    case LICHEN_OPTION_INFLATION_LIMIT:
        return set_limit(&options->import.inflation_limit, value, error);
    case LICHEN_OPTION_EXPANSION_LIMIT:
        return set_limit(&options->import.expansion_limit, value, error);
    case LICHEN_OPTION_MAP_FILES:
        return set_flag(&options->reads_files, false, value, error);
    case LICHEN_OPTION_REWRITES:
        return set_flag(&options->skips_rewrites, false, value, error);
    case LICHEN_OPTION_WINOGRAD:
        return set_flag(&options->skips_winograd, false, value, error);
    case LICHEN_OPTION_ALLOW_UNSUPPORTED:
        return set_flag(&options->import.allows_unsupported, true, value, error);
    case LICHEN_OPTION_NORMALIZE:
        return set_flag(&options->import.normalizes, true, value, error);
    case LICHEN_OPTION_STREAM:
        return set_flag(&options->import.streams, true, value, error);
    case LICHEN_OPTION_DEVICE_FALLBACK:
        return set_flag(&options->falls_back, true, value, error);
    case LICHEN_OPTION_DL4J_VERSION:
    case LICHEN_OPTION_DEVICE:
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "option %d is text; set it with lichen_options_set_text", (int)option);
    default:
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "lichen %s has no option %d", LICHEN_VERSION,
                       (int)option);
    }
}

lichen_status lichen_options_set(lichen_options *options, lichen_option option, int64_t value,
                                 lichen_error *error) {
    bool is_set = check_given(options, "the options handle", error) &&
                  set_option(options, option, value, error);
    return is_set ? LICHEN_OK : LICHEN_ERROR_ARGUMENT;
}

/* The N of "opencl:N". */
static bool read_device_number(const char *text, int *number) {
    static const char prefix[] = "opencl:";
    enum { MAX_DIGITS = 9 };
    if (strncmp(text, prefix, strlen(prefix)) != 0) {
        return false;
    }
    const char *digits = text + strlen(prefix);
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > MAX_DIGITS || digits[length] != '\0') {
        return false;
    }
    *number = (int)strtol(digits, NULL, 10);
    return true;
}

static lichen_status set_device(lichen_options *options, const char *text, lichen_error *error) {
    if (text == NULL || strcmp(text, "cpu") == 0) {
        options->device = DEVICE_CPU;
    } else if (strcmp(text, "auto") == 0) {
        options->device = DEVICE_AUTO;
        options->device_index = CL_BEST_GPU;
    } else if (strcmp(text, "opencl") == 0) {
        options->device = DEVICE_OPENCL;
        options->device_index = CL_BEST_DEVICE;
    } else if (read_device_number(text, &options->device_index)) {
        options->device = DEVICE_OPENCL;
    } else {
        lc_fail(error, LICHEN_ERROR_ARGUMENT,
                "the device is '%.100s'; expected cpu, opencl, opencl:N or auto", text);
        return LICHEN_ERROR_ARGUMENT;
    }
    return LICHEN_OK;
}

static lichen_status set_dl4j_version(lichen_options *options, const char *text,
                                      lichen_error *error) {
    char *copy = NULL;
    if (text != NULL) {
        size_t size = strlen(text) + 1;
        copy = lc_heap_allocate(NULL, size);
        if (copy == NULL) {
            lc_fail_memory(error, size);
            return LICHEN_ERROR_MEMORY;
        }
        memcpy(copy, text, size);
    }
    lc_heap_free((void *)options->import.dl4j_version);
    options->import.dl4j_version = copy;
    return LICHEN_OK;
}

lichen_status lichen_options_set_text(lichen_options *options, lichen_option option,
                                      const char *text, lichen_error *error) {
    if (!check_given(options, "the options handle", error)) {
        return LICHEN_ERROR_ARGUMENT;
    }
    switch (option) {
    case LICHEN_OPTION_DL4J_VERSION:
        return set_dl4j_version(options, text, error);
    case LICHEN_OPTION_DEVICE:
        return set_device(options, text, error);
    default:
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "lichen %s has no text option %d", LICHEN_VERSION,
                (int)option);
        return LICHEN_ERROR_ARGUMENT;
    }
}

lichen_status lichen_options_add_external_data(lichen_options *options, const char *name,
                                               const void *bytes, size_t size,
                                               lichen_ownership ownership, lichen_error *error) {
    if (!check_given(options, "the options handle", error) ||
        !check_given(name, "the name", error) ||
        (size > 0 && !check_given(bytes, "the data", error))) {
        return LICHEN_ERROR_ARGUMENT;
    }
    size_t name_size = strlen(name) + 1;
    SuppliedData *data = lc_heap_allocate(NULL, sizeof *data + name_size);
    if (data == NULL) {
        lc_fail_memory(error, sizeof *data + name_size);
        return LICHEN_ERROR_MEMORY;
    }
    *data = (SuppliedData){options->supplied, memcpy(data + 1, name, name_size), bytes, size,
                           ownership};
    options->supplied = data;
    return LICHEN_OK;
}

static bool check_operator(const lichen_operator *definition, lichen_error *error) {
    if (!check_struct_size(definition, sizeof *definition, "the operator", error)) {
        return false;
    }
    if (definition->name == NULL || definition->name[0] == '\0') {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the operator has no name");
    }
    return definition->kernel != NULL ||
           lc_fail(error, LICHEN_ERROR_ARGUMENT, "the operator %s has no kernel", definition->name);
}

lichen_status lichen_options_add_operator(lichen_options *options,
                                          const lichen_operator *definition, lichen_error *error) {
    if (!check_given(options, "the options handle", error) ||
        !check_given(definition, "the operator", error) || !check_operator(definition, error)) {
        return LICHEN_ERROR_ARGUMENT;
    }
    lichen_operator added = *definition;
    if (added.domain == NULL || strcmp(added.domain, "ai.onnx") == 0) {
        added.domain = "";
    }
    return lc_custom_add(&options->operators, &added, error) ? LICHEN_OK : LICHEN_ERROR_MEMORY;
}
