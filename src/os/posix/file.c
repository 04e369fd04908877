#define _POSIX_C_SOURCE 200809L
#define _FILE_OFFSET_BITS 64
#undef _GNU_SOURCE /* It would select another strerror_r. */
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* macOS refuses reads of 2 GiB and more. */
enum { MAX_READ_BYTES = 1 << 30 };

static bool fail(Reason *reason, int code) {
    if (strerror_r(code, reason->text, sizeof reason->text) != 0) {
        snprintf(reason->text, sizeof reason->text, "System error %d", code);
    }
    return false;
}

static bool describe_file(File *file, int descriptor, Reason *reason) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return fail(reason, errno);
    }
    if (S_ISDIR(status.st_mode)) {
        return fail(reason, EISDIR);
    }
    file->handle = descriptor;
    file->is_stream = !S_ISREG(status.st_mode);
    file->size = file->is_stream ? 0 : (uint64_t)status.st_size;
    return true;
}

bool lc_os_file_open(File *file, const char *path, Reason *reason) {
    int descriptor = -1;
    do {
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    } while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0) {
        return fail(reason, errno);
    }
    if (!describe_file(file, descriptor, reason)) {
        close(descriptor);
        return false;
    }
    return true;
}

void lc_os_file_close(File *file) {
    close((int)file->handle);
    file->handle = -1;
}

bool lc_os_file_read(File *file, void *bytes, size_t capacity, size_t *size, Reason *reason) {
    *size = 0;
    while (*size < capacity) {
        size_t wanted = capacity - *size < MAX_READ_BYTES ? capacity - *size : MAX_READ_BYTES;
        ssize_t received = read((int)file->handle, (char *)bytes + *size, wanted);
        if (received == 0) {
            break;
        }
        if (received > 0) {
            *size += (size_t)received;
        } else if (errno != EINTR) {
            return fail(reason, errno);
        }
    }
    return true;
}

const void *lc_os_file_map(const File *file, Reason *reason) {
    size_t size = (size_t)file->size;
    if (size != file->size) {
        fail(reason, EFBIG);
        return NULL;
    }
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file->handle, 0);
    if (mapping == MAP_FAILED) {
        fail(reason, errno);
        return NULL;
    }
    return mapping;
}

void lc_os_file_unmap(const void *mapping, size_t size) {
    munmap((void *)mapping, size);
}
