/* The disk cache of OpenCL programs. Drivers crash on bad binaries, so a file must be a miss unless
 * it is just what the cache itself writes. An input's first bytes give the sizes of the key's parts
 * and of the binary, which follow. The rest says how to damage the file. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "opencl/disk_cache.h"

enum { SIZES = CL_KEY_PARTS + 1, LARGEST_FILE = 4096 };

static char folder[] = P_tmpdir "/lichen-fuzz-XXXXXX";

static void remove_folder(void) {
    rmdir(folder);
}

static void use_own_folder(void) {
    static bool is_made;
    if (is_made) {
        return;
    }
    if (mkdtemp(folder) == NULL || setenv("LICHEN_OPENCL_CACHE", folder, 1) != 0) {
        report_finding("the folder %s cannot be made", folder);
    }
    is_made = true;
    atexit(remove_folder);
}

static lichen_string take(lichen_string *rest, size_t size) {
    lichen_string taken = {rest->bytes, size < rest->size ? size : rest->size};
    *rest = (lichen_string){rest->bytes + taken.size, rest->size - taken.size};
    return taken;
}

/* Whether it is a hit, which must then have that binary. */
static bool holds(const ClCacheSlot *slot, lichen_string binary) {
    FileContent file;
    lichen_string found;
    if (!lc_cl_cache_read(slot, &file, &found)) {
        return false;
    }
    if (found.size != binary.size || memcmp(found.bytes, binary.bytes, found.size) != 0) {
        report_finding("the cache gave another binary than it was given");
    }
    lc_content_release(&file);
    return true;
}

/* An edit is three bytes: a place of two, and bits to flip there or else 0 to end the file there.
 */
static bool damage(const char *path, lichen_string edits) {
    FileContent file;
    if (!lc_content_load(&file, path, false, NULL, NULL)) {
        report_finding("%s was not written", path);
    }
    uint8_t bytes[LARGEST_FILE] = {0};
    size_t size = file.size;
    memcpy(bytes, file.bytes, size);
    while (edits.size >= 3) {
        const uint8_t *edit = (const uint8_t *)take(&edits, 3).bytes;
        size_t place = (edit[0] | (size_t)edit[1] << 8) % (2 * file.size);
        bytes[place] ^= edit[2];
        size = edit[2] == 0 ? place : size;
    }
    bool is_changed = size != file.size || memcmp(bytes, file.bytes, size) != 0;
    lc_content_release(&file);
    return lc_os_file_replace(path, bytes, size) && is_changed;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < SIZES) {
        return 0;
    }
    use_own_folder();
    lichen_string rest = {(const char *)bytes + SIZES, size - SIZES};
    ClCacheSlot slot;
    for (int i = 0; i < CL_KEY_PARTS; i++) {
        slot.key[i] = take(&rest, bytes[i]);
    }
    lichen_string binary = take(&rest, bytes[CL_KEY_PARTS]);
    if (!lc_cl_cache_locate(&slot)) {
        report_finding("there is no cache in %s", folder);
    }
    lc_cl_cache_write(&slot, binary);
    if (holds(&slot, binary) != (binary.size > 0)) {
        report_finding("the cache lost a binary, or kept an empty one");
    }
    if (damage(slot.path, rest) && holds(&slot, binary)) {
        report_finding("a damaged file is a hit");
    }
    remove(slot.path);
    return 0;
}
