#include "allocator.h"

#include "status.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum { ALLOCATOR_VERSION = 18 /* The first with Reserve. */, DEVICE_TYPE_CPU = 0 };

struct OrtMemoryInfo {
    int allocator_type;
    int id;
    int memory_type;
};

static const char cpu_name[] = "Cpu";

static void *allocate(OrtAllocator *self, size_t size) {
    (void)self;
    return lc_ort_block_allocate(size);
}

static void free_block(OrtAllocator *self, void *block) {
    (void)self;
    lc_ort_block_free(block);
}

static const OrtMemoryInfo *describe(const OrtAllocator *self) {
    static const OrtMemoryInfo plain_memory = {0};
    (void)self;
    return &plain_memory;
}

OrtAllocator *lc_ort_default_allocator(void) {
    static OrtAllocator allocator = {.version = ALLOCATOR_VERSION,
                                     .Alloc = allocate,
                                     .Free = free_block,
                                     .Info = describe,
                                     .Reserve = allocate};
    return &allocator;
}

char *lc_ort_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

OrtStatus *lc_ort_give_text(const char *text, OrtAllocator *allocator, char **out) {
    if (allocator == NULL || out == NULL) {
        return CreateStatus(ORT_INVALID_ARGUMENT,
                            "the allocator or the place for the text is NULL");
    }
    size_t size = strlen(text) + 1;
    *out = allocator->Alloc(allocator, size);
    if (*out == NULL) {
        return lc_ort_out_of_memory();
    }
    memcpy(*out, text, size);
    return NULL;
}

OrtStatus *GetAllocatorWithDefaultOptions(OrtAllocator **out) {
    REQUIRE(out != NULL);
    *out = lc_ort_default_allocator();
    return NULL;
}

OrtStatus *CreateAllocator(const OrtSession *session, const OrtMemoryInfo *info,
                           OrtAllocator **out) {
    REQUIRE(session != NULL && info != NULL);
    return GetAllocatorWithDefaultOptions(out);
}

OrtStatus *AllocatorAlloc(OrtAllocator *allocator, size_t size, void **out) {
    REQUIRE(allocator != NULL && out != NULL);
    *out = allocator->Alloc(allocator, size);
    return *out != NULL || size == 0 ? NULL : lc_ort_out_of_memory();
}

OrtStatus *AllocatorFree(OrtAllocator *allocator, void *block) {
    REQUIRE(allocator != NULL);
    allocator->Free(allocator, block);
    return NULL;
}

OrtStatus *AllocatorGetInfo(const OrtAllocator *allocator, const OrtMemoryInfo **out) {
    REQUIRE(allocator != NULL && out != NULL);
    *out = allocator->Info(allocator);
    return NULL;
}

OrtStatus *CreateMemoryInfo(const char *name, int allocator_type, int id, int memory_type,
                            OrtMemoryInfo **out) {
    REQUIRE(name != NULL && out != NULL);
    if (strcmp(name, cpu_name) != 0) {
        return lc_ort_fail(ORT_INVALID_ARGUMENT, "there is no memory named '%s'; expected '%s'",
                           name, cpu_name);
    }
    *out = malloc(sizeof **out);
    if (*out == NULL) {
        return lc_ort_out_of_memory();
    }
    **out = (OrtMemoryInfo){allocator_type, id, memory_type};
    return NULL;
}

OrtStatus *CreateCpuMemoryInfo(int allocator_type, int memory_type, OrtMemoryInfo **out) {
    return CreateMemoryInfo(cpu_name, allocator_type, 0, memory_type, out);
}

void ReleaseMemoryInfo(OrtMemoryInfo *info) {
    free(info);
}

OrtStatus *CompareMemoryInfo(const OrtMemoryInfo *first, const OrtMemoryInfo *second, int *out) {
    REQUIRE(first != NULL && second != NULL && out != NULL);
    *out = memcmp(first, second, sizeof *first) == 0 ? 0 : -1;
    return NULL;
}

OrtStatus *MemoryInfoGetName(const OrtMemoryInfo *info, const char **out) {
    REQUIRE(info != NULL && out != NULL);
    *out = cpu_name;
    return NULL;
}

OrtStatus *MemoryInfoGetId(const OrtMemoryInfo *info, int *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->id;
    return NULL;
}

OrtStatus *MemoryInfoGetMemType(const OrtMemoryInfo *info, int *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->memory_type;
    return NULL;
}

OrtStatus *MemoryInfoGetType(const OrtMemoryInfo *info, int *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->allocator_type;
    return NULL;
}

void MemoryInfoGetDeviceType(const OrtMemoryInfo *info, int *out) {
    (void)info;
    if (out != NULL) {
        *out = DEVICE_TYPE_CPU;
    }
}
