#include "opencl/disk_cache.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

/* The key's parts follow it, and then the binary. */
typedef struct CacheHeader {
    char magic[8];
    uint64_t key_sizes[CL_KEY_PARTS];
    uint64_t binary_size;
    uint64_t checksum; /* Of the binary. */
} CacheHeader;

static CacheHeader make_header(const ClCacheSlot *slot, lichen_string binary) {
    CacheHeader header = {.magic = "lichen1",
                          .binary_size = binary.size,
                          .checksum = lc_hash_bytes(0, binary.bytes, binary.size)};
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        header.key_sizes[i] = slot->key[i].size;
    }
    return header;
}

static size_t binary_offset(const ClCacheSlot *slot) {
    size_t offset = sizeof(CacheHeader);
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        offset += slot->key[i].size;
    }
    return offset;
}

/* ---- Places --------------------------------------------------------------------------------- */

static bool extend_path(char path[PATH_CAPACITY], const char *end) {
    size_t length = strlen(path);
    return (size_t)snprintf(path + length, PATH_CAPACITY - length, "%s", end) <
           PATH_CAPACITY - length;
}

static bool find_folder(char path[PATH_CAPACITY]) {
    static const char variable[] = "LICHEN_OPENCL_CACHE";
    if (lc_os_environment_has(variable)) {
        return lc_os_environment(variable, path, PATH_CAPACITY) && strcmp(path, "off") != 0;
    }
    return lc_os_cache_folder(path) && extend_path(path, "/lichen/opencl");
}

bool lc_cl_cache_locate(ClCacheSlot *slot) {
    if (!find_folder(slot->path)) {
        return false;
    }
    lc_os_folder_make(slot->path);
    uint64_t hash = 0;
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        hash = lc_hash_bytes(hash, slot->key[i].bytes, slot->key[i].size);
    }
    char name[32];
    snprintf(name, sizeof name, "/%016" PRIx64 ".bin", hash);
    /* A binary is code, so whoever can write one can run what they like in this process. */
    return lc_os_path_is_private(slot->path) && extend_path(slot->path, name);
}

/* ---- Files ---------------------------------------------------------------------------------- */

static bool find_binary(const ClCacheSlot *slot, const FileContent *file, lichen_string *binary) {
    size_t offset = binary_offset(slot);
    if (file->size <= offset) {
        return false;
    }
    *binary = (lichen_string){(const char *)file->bytes + offset, file->size - offset};
    const uint8_t *part = file->bytes + sizeof(CacheHeader);
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        if (memcmp(part, slot->key[i].bytes, slot->key[i].size) != 0) {
            return false;
        }
        part += slot->key[i].size;
    }
    CacheHeader expected = make_header(slot, *binary);
    return memcmp(file->bytes, &expected, sizeof expected) == 0;
}

bool lc_cl_cache_read(const ClCacheSlot *slot, FileContent *file, lichen_string *binary) {
    if (!lc_os_path_is_private(slot->path) ||
        !lc_content_load(file, slot->path, false, NULL, NULL)) {
        return false;
    }
    if (!find_binary(slot, file, binary)) {
        lc_content_release(file);
        return false;
    }
    /* Some drivers read a binary as aligned words. The block is the heap's, and so ours to write.
     */
    binary->bytes = memmove((void *)file->bytes, binary->bytes, binary->size);
    return true;
}

void lc_cl_cache_write(const ClCacheSlot *slot, lichen_string binary) {
    size_t size = binary_offset(slot) + binary.size;
    char *bytes = lc_heap_allocate(NULL, size);
    if (bytes == NULL) {
        return;
    }
    CacheHeader header = make_header(slot, binary);
    memcpy(bytes, &header, sizeof header);
    char *part = bytes + sizeof header;
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        memcpy(part, slot->key[i].bytes, slot->key[i].size);
        part += slot->key[i].size;
    }
    memcpy(part, binary.bytes, binary.size);
    lc_os_file_replace(slot->path, bytes, size);
    lc_heap_free(bytes);
}
