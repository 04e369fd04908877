/* Allocators, and descriptions of memory. All memory is the CPU's. */
#ifndef LICHEN_ORT_ALLOCATOR_H
#define LICHEN_ORT_ALLOCATOR_H

#include "types.h"

OrtAllocator *lc_ort_default_allocator(void);

/* A copy for free(), or NULL without memory. */
char *lc_ort_copy_text(const char *text);

/* Gives the caller a copy from its own allocator. */
OrtStatus *lc_ort_give_text(const char *text, OrtAllocator *allocator, char **out);

OrtStatus *GetAllocatorWithDefaultOptions(OrtAllocator **out);
OrtStatus *CreateAllocator(const OrtSession *session, const OrtMemoryInfo *info,
                           OrtAllocator **out);
OrtStatus *AllocatorAlloc(OrtAllocator *allocator, size_t size, void **out);
OrtStatus *AllocatorFree(OrtAllocator *allocator, void *block);
OrtStatus *AllocatorGetInfo(const OrtAllocator *allocator, const OrtMemoryInfo **out);
OrtStatus *CreateMemoryInfo(const char *name, int allocator_type, int id, int memory_type,
                            OrtMemoryInfo **out);
OrtStatus *CreateCpuMemoryInfo(int allocator_type, int memory_type, OrtMemoryInfo **out);
void ReleaseMemoryInfo(OrtMemoryInfo *info);
OrtStatus *CompareMemoryInfo(const OrtMemoryInfo *first, const OrtMemoryInfo *second, int *out);
OrtStatus *MemoryInfoGetName(const OrtMemoryInfo *info, const char **out);
OrtStatus *MemoryInfoGetId(const OrtMemoryInfo *info, int *out);
OrtStatus *MemoryInfoGetMemType(const OrtMemoryInfo *info, int *out);
OrtStatus *MemoryInfoGetType(const OrtMemoryInfo *info, int *out);
void MemoryInfoGetDeviceType(const OrtMemoryInfo *info, int *out);

#endif
