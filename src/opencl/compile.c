/* Turning source into a program, by way of the disk's cache. */
#include "opencl/context.h"
#include "opencl/disk_cache.h"

#include <string.h>

enum {
    CL_PROGRAM_BINARY_SIZES = 0x1165,
    CL_PROGRAM_BINARIES = 0x1166,
    CL_PROGRAM_BUILD_LOG = 0x1183
};

/* Some compilers write their warnings to the terminal, hence -w. */
static const char *options_of(const ClContext *context) {
    return context->divides_correctly ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

static ClStatus build(const ClContext *context, ClProgram *program) {
    return context->api->BuildProgram(program, 1, &context->device, options_of(context), NULL,
                                      NULL);
}

/* ---- From source ---------------------------------------------------------------------------- */

/* An error is one line, so the log's words are set in a row. */
static void append_words(lichen_error *error, const char *text) {
    static const char blanks[] = " \t\r\n";
    const char *separator = ": ";
    for (text += strspn(text, blanks); *text != '\0'; text += strspn(text, blanks)) {
        size_t length = strcspn(text, blanks);
        lc_error_append(error, "%s%.*s", separator, (int)length, text);
        separator = " ";
        text += length;
    }
}

static void append_log(const ClContext *context, ClProgram *program, lichen_error *error) {
    const ClApi *api = context->api;
    size_t size = 0;
    if (api->GetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS) {
        return;
    }
    char *log = lc_heap_allocate_zeroed(NULL, size + 1);
    if (log != NULL && api->GetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG,
                                                size, log, NULL) == CL_SUCCESS) {
        append_words(error, log);
    }
    lc_heap_free(log);
}

static ClProgram *compile(const ClContext *context, lichen_string source, lichen_error *error) {
    ClStatus status = CL_SUCCESS;
    ClProgram *program =
        context->api->CreateProgramWithSource(context->id, 1, &source.bytes, &source.size, &status);
    if (!lc_cl_check(status, "clCreateProgramWithSource", error)) {
        return NULL;
    }
    if (!lc_cl_check(build(context, program), "clBuildProgram", error)) {
        append_log(context, program, error);
        context->api->ReleaseProgram(program);
        return NULL;
    }
    return program;
}

/* ---- Through the cache ---------------------------------------------------------------------- */

/* NULL on a miss, and where the driver refuses its own binary, as it may after an update. */
static ClProgram *restore(const ClContext *context, const ClCacheSlot *slot) {
    FileContent file;
    lichen_string binary;
    if (!lc_cl_cache_read(slot, &file, &binary)) {
        return NULL;
    }
    const uint8_t *bytes = (const uint8_t *)binary.bytes;
    ClProgram *program = context->api->CreateProgramWithBinary(context->id, 1, &context->device,
                                                               &binary.size, &bytes, NULL, NULL);
    if (program != NULL && build(context, program) != CL_SUCCESS) {
        context->api->ReleaseProgram(program);
        program = NULL;
    }
    lc_content_release(&file);
    return program;
}

static void store(const ClApi *api, ClProgram *program, const ClCacheSlot *slot) {
    size_t size = 0;
    ClStatus status =
        api->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *bytes = status == CL_SUCCESS && size > 0 ? lc_heap_allocate_zeroed(NULL, size) : NULL;
    if (bytes != NULL && api->GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                             (void *)&bytes, NULL) == CL_SUCCESS) {
        lc_cl_cache_write(slot, (lichen_string){bytes, size});
    }
    lc_heap_free(bytes);
}

static ClProgram *restore_or_compile(const ClContext *context, lichen_string source,
                                     lichen_error *error) {
    const char *options = options_of(context);
    ClCacheSlot slot = {.key = {{context->identity, strlen(context->identity)},
                                {options, strlen(options)},
                                source}};
    if (!lc_cl_cache_locate(&slot)) {
        return compile(context, source, error);
    }
    ClProgram *program = restore(context, &slot);
    if (program != NULL) {
        return program;
    }
    program = compile(context, source, error);
    if (program != NULL) {
        store(context->api, program, &slot);
    }
    return program;
}

ClProgram *lc_cl_build(const ClContext *context, const char *source, size_t length,
                       lichen_error *error) {
    if (!lc_cl_is_usable(error)) {
        return NULL;
    }
    uint64_t callers_mode = lc_os_float_mode_enter();
    ClProgram *program = restore_or_compile(context, (lichen_string){source, length}, error);
    lc_os_float_mode_restore(callers_mode);
    return program;
}
