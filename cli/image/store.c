#include "image/store.h"

#include "allocate.h"
#include "files.h"
#include "system.h"

#include <string.h>

static FILE *seek_overflow(Store *store, int64_t offset) {
    const char *neighbour = store->allowance.neighbour;
    if (store->overflow == NULL) {
        const char *path = format_text("%s.%ld.%p", neighbour, system_process_id(), (void *)store);
        store->overflow = system_create(path);
        if (store->overflow == NULL) {
            fail_to_write(neighbour);
        }
        system_remove(path);
        setvbuf(store->overflow, NULL, _IONBF, 0);
    }
    if (!system_seek(store->overflow, (uint64_t)(offset - store->allowance.bytes))) {
        fail_to_write(neighbour);
    }
    return store->overflow;
}

static int64_t bytes_in_memory(const Store *store, int64_t offset, int64_t size) {
    return least(greatest(store->allowance.bytes - offset, 0), size);
}

void store_write(Store *store, int64_t offset, const void *bytes, int64_t size) {
    int64_t near = bytes_in_memory(store, offset, size);
    if (near > 0) {
        if (store->memory == NULL) {
            store->memory = ALLOCATE(uint8_t, (size_t)store->allowance.bytes);
        }
        memcpy(store->memory + offset, bytes, (size_t)near);
    }
    size_t far = (size_t)(size - near);
    if (far > 0 &&
        fwrite((const uint8_t *)bytes + near, 1, far, seek_overflow(store, offset + near)) != far) {
        fail_to_write(store->allowance.neighbour);
    }
}

const void *store_view(Store *store, int64_t offset, int64_t size, void *room) {
    int64_t near = bytes_in_memory(store, offset, size);
    if (near == size) {
        return store->memory + offset;
    }
    if (near > 0) {
        memcpy(room, store->memory + offset, (size_t)near);
    }
    size_t far = (size_t)(size - near);
    if (fread((uint8_t *)room + near, 1, far, seek_overflow(store, offset + near)) != far) {
        fail_to_write(store->allowance.neighbour);
    }
    return room;
}

void store_close(Store *store) {
    if (store->overflow != NULL) {
        fclose(store->overflow);
        store->overflow = NULL;
    }
}
