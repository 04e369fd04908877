#define _POSIX_C_SOURCE 200809L
#include "os/posix/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_BYTES = 4096 };

typedef struct CgroupSearch {
    const char *root;
    const char *controller;  /* "cpu" or "memory". */
    int version;             /* 1 or 2, or 0 until the group is found. */
    char group[PATH_BYTES];  /* Its path within the hierarchy. */
    char folder[PATH_BYTES]; /* Where that is in the file system. */
    size_t mount_length;     /* How much of `folder` is the mount point; 0 until it is found. */
} CgroupSearch;

/* ---- Text ----------------------------------------------------------------------------------- */

static bool fits_path(int length) {
    return length >= 0 && length < PATH_BYTES;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_BYTES];
    return fits_path(snprintf(path, sizeof path, "%s/%s", folder, name)) ? fopen(path, "re") : NULL;
}

/* Stops at the first line for which `take` returns true. */
static void search_lines(CgroupSearch *search, const char *name,
                         bool (*take)(CgroupSearch *search, char *line)) {
    FILE *file = open_in(search->root, name);
    if (file == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (take(search, line)) {
            break;
        }
    }
    free(line);
    fclose(file);
}

/* Cuts the next field from `*text`. Past the last one, fields are empty. */
static char *next_field(char **text, const char *separator) {
    char *field = *text;
    *text += strcspn(field, separator);
    if (**text != '\0') {
        **text = '\0';
        *text += 1;
    }
    return field;
}

static bool lists_controller(const CgroupSearch *search, char *controllers) {
    while (*controllers != '\0') {
        if (strcmp(next_field(&controllers, ","), search->controller) == 0) {
            return true;
        }
    }
    return false;
}

/* mountinfo writes a space as \040. */
static char *unescape(char *text) {
    char *out = text;
    for (const char *in = text; *in != '\0'; in++) {
        if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

/* What is left of `path` inside `ancestor`, or NULL if it is elsewhere. */
static const char *path_within(const char *path, const char *ancestor) {
    size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);
    if (strncmp(path, ancestor, length) != 0 || (path[length] != '/' && path[length] != '\0')) {
        return NULL;
    }
    return path + length;
}

/* ---- Finding the group ---------------------------------------------------------------------- */

/* "4:cpu,cpuacct:/docker/1f2e" in version 1, and "0::/docker/1f2e" in version 2. Where a system has
 * both, a controller is in version 2 only if no line of version 1 lists it. */
static bool take_group(CgroupSearch *search, char *line) {
    const char *hierarchy = next_field(&line, ":");
    bool is_version_1 = lists_controller(search, next_field(&line, ":"));
    if (!is_version_1 && strcmp(hierarchy, "0") != 0) {
        return false;
    }
    if (fits_path(snprintf(search->group, PATH_BYTES, "%s", line))) {
        search->version = is_version_1 ? 1 : 2;
    }
    return is_version_1;
}

/* "37 36 0:33 /docker/1f2e /sys/fs/cgroup/cpu rw shared:9 - cgroup cgroup rw,cpu". A container
 * often mounts only its own branch of the hierarchy, named in the fourth field. */
static bool take_mount(CgroupSearch *search, char *line) {
    for (int skipped = 0; skipped < 3; skipped++) {
        next_field(&line, " ");
    }
    const char *branch = unescape(next_field(&line, " "));
    const char *mount_point = unescape(next_field(&line, " "));
    line = strstr(line, " - ");
    if (line == NULL) {
        return false;
    }
    line += strlen(" - ");
    const char *type = next_field(&line, " ");
    next_field(&line, " ");
    bool is_hierarchy = search->version == 1
                            ? strcmp(type, "cgroup") == 0 && lists_controller(search, line)
                            : strcmp(type, "cgroup2") == 0;
    const char *rest = is_hierarchy ? path_within(search->group, branch) : NULL;
    if (rest == NULL || !fits_path(snprintf(search->folder, PATH_BYTES, "%s%s%s", search->root,
                                            mount_point, rest))) {
        return false;
    }
    search->mount_length = strlen(search->root) + strlen(mount_point);
    return true;
}

/* ---- Reading quotas ------------------------------------------------------------------------- */

/* One of the numbers on a file's first line; 0 for "max" and for what is missing. */
static int64_t read_number(const char *folder, const char *name, int position) {
    FILE *file = open_in(folder, name);
    if (file == NULL) {
        return 0;
    }
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    if (rest == NULL) {
        return 0;
    }
    for (int skipped = 0; skipped < position; skipped++) {
        next_field(&rest, " ");
    }
    return strtoll(rest, NULL, 10);
}

static int64_t quota_of_group(const char *folder, int version) {
    int64_t runtime = read_number(folder, version == 1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
    if (runtime <= 0) {
        return INT_MAX;
    }
    int64_t period = version == 1 ? read_number(folder, "cpu.cfs_period_us", 0)
                                  : read_number(folder, "cpu.max", 1);
    return period <= 0 ? INT_MAX : (runtime - 1) / period + 1;
}

static int64_t memory_of_group(const char *folder, int version) {
    int64_t bytes = read_number(folder, version == 1 ? "memory.limit_in_bytes" : "memory.max", 0);
    return bytes > 0 ? bytes : INT64_MAX;
}

static int64_t find_tightest(const char *root, const char *controller,
                             int64_t (*read_group)(const char *folder, int version)) {
    CgroupSearch search = {.root = root, .controller = controller};
    search_lines(&search, "proc/self/cgroup", take_group);
    if (search.version != 0) {
        search_lines(&search, "proc/self/mountinfo", take_mount);
    }
    int64_t tightest = INT64_MAX;
    while (search.mount_length > 0) {
        int64_t quota = read_group(search.folder, search.version);
        tightest = quota < tightest ? quota : tightest;
        char *last_slash = strrchr(search.folder + search.mount_length, '/');
        if (last_slash == NULL) {
            break;
        }
        *last_slash = '\0';
    }
    return tightest;
}

int lc_cgroup_cpu_quota(const char *root) {
    int64_t quota = find_tightest(root, "cpu", quota_of_group);
    return quota < INT_MAX ? (int)quota : INT_MAX;
}

int64_t lc_cgroup_memory_limit(const char *root) {
    return find_tightest(root, "memory", memory_of_group);
}
