/* Quotas of processors and memory, read from mock trees of /proc and /sys. */
#define _GNU_SOURCE
#include "harness.h"
#include "os/posix/cgroup.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct MockFile {
    const char *path;
    const char *text;
} MockFile;

#define OTHER_MOUNT "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define V2_MOUNT "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw\n"

static void write_file(const char *root, const MockFile *file) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", root, file->path);
    for (char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    if (CHECK(stream != NULL)) {
        fputs(file->text, stream);
        fclose(stream);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void check_limits(int expected, int64_t expected_bytes, const MockFile *files,
                         size_t count) {
    char root[] = "test_os_cgroup.XXXXXX";
    if (!CHECK(mkdtemp(root) != NULL)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        write_file(root, &files[i]);
    }
    int quota = lc_cgroup_cpu_quota(root);
    CHECKF(quota == expected, "%d processors, not %d", quota, expected);
    CHECK(lc_cgroup_memory_limit(root) == expected_bytes);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void check_quota(int expected, const MockFile *files, size_t count) {
    check_limits(expected, INT64_MAX, files, count);
}

static void a_bare_chroot_has_no_quota(void) {
    check_quota(INT_MAX, NULL, 0);
}

static void version_2_in_a_container(void) {
    static const struct {
        const char *text;
        int processors;
    } cases[] = {
        {"200000 100000\n", 2},
        {"150000 100000\n", 2},
        {"1000 100000\n", 1},
        {"max 100000\n", INT_MAX},
        {"99999999999999999999 1\n", INT_MAX},
        {"200000 0\n", INT_MAX},
        {"200000\n", INT_MAX},
        {"", INT_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MockFile files[] = {
            {"proc/self/cgroup", "0::/\n"},
            {"proc/self/mountinfo", OTHER_MOUNT V2_MOUNT},
            {"sys/fs/cgroup/cpu.max", cases[i].text},
        };
        check_quota(cases[i].processors, files, COUNT_OF(files));
    }
}

static void the_tightest_ancestor_decides(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "0::/pods/pod:1/app/leaf\n"},
        {"proc/self/mountinfo", V2_MOUNT},
        {"sys/fs/cpu.max", "100000 100000\n"},
        {"sys/fs/cgroup/pods/cpu.max", "1600000 100000\n"},
        {"sys/fs/cgroup/pods/pod:1/cpu.max", "300000 100000\n"},
        {"sys/fs/cgroup/pods/pod:1/app/leaf/cpu.max", "800000 100000\n"},
    };
    check_quota(3, files, COUNT_OF(files));
}

static void version_1_with_only_its_branch_mounted(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/1f2e\n"},
        {"proc/self/mountinfo",
         "35 22 0:31 / /cg/set rw - cgroup cgroup rw,cpuset\n"
         "36 22 0:33 /docker/1f /cg/near rw - cgroup cgroup rw,cpuacct,cpu\n"
         "37 22 0:33 /docker/1f2e /cg/cpu rw - cgroup none rw,cpuacct,cpu\n"},
        {"cg/cpu/cpu.cfs_quota_us", "200000\n"},
        {"cg/cpu/cpu.cfs_period_us", "50000\n"},
    };
    check_quota(4, files, COUNT_OF(files));
}

static void version_1_wins_on_a_hybrid_system(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "0::/\n1:cpu:/yarn/task\n"},
        {"proc/self/mountinfo", V2_MOUNT "37 22 0:33 / /my\\040groups rw - cgroup cgroup rw,cpu"},
        {"sys/fs/cgroup/cpu.max", "100000 100000\n"},
        {"my groups/yarn/cpu.cfs_quota_us", "600000\n"},
        {"my groups/yarn/cpu.cfs_period_us", "100000\n"},
        {"my groups/yarn/task/cpu.cfs_quota_us", "-1\n"},
        {"my groups/yarn/task/cpu.cfs_period_us", "100000\n"},
    };
    check_quota(6, files, COUNT_OF(files));
}

static void broken_lines_are_skipped(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "\n:\nnonsense\n0::/\n"},
        {"proc/self/mountinfo", "\n1 2\n1 2 3 \\0 \\ rw - \n" V2_MOUNT},
        {"sys/fs/cgroup/cpu.max", "500000 100000\n"},
    };
    check_quota(5, files, COUNT_OF(files));
}

static void memory_in_version_2(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "0::/pod/app/leaf\n"},
        {"proc/self/mountinfo", V2_MOUNT},
        {"sys/fs/cgroup/pod/memory.max", "17179869184\n"},
        {"sys/fs/cgroup/pod/app/memory.max", "8589934592\n"},
        {"sys/fs/cgroup/pod/app/leaf/memory.max", "max\n"},
    };
    check_limits(INT_MAX, (int64_t)8 << 30, files, COUNT_OF(files));
}

static void memory_in_a_hierarchy_of_its_own(void) {
    static const MockFile files[] = {
        {"proc/self/cgroup", "2:cpu:/\n1:memory:/task\n"},
        {"proc/self/mountinfo", "36 22 0:32 / /cpu rw - cgroup cgroup rw,cpu\n"
                                "37 22 0:33 / /memory rw - cgroup cgroup rw,memory\n"},
        {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
        {"memory/task/memory.limit_in_bytes", "536870912\n"},
    };
    check_limits(INT_MAX, 512 << 20, files, COUNT_OF(files));
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(a_bare_chroot_has_no_quota),
        TEST(version_2_in_a_container),
        TEST(the_tightest_ancestor_decides),
        TEST(version_1_with_only_its_branch_mounted),
        TEST(version_1_wins_on_a_hybrid_system),
        TEST(broken_lines_are_skipped),
        TEST(memory_in_version_2),
        TEST(memory_in_a_hierarchy_of_its_own),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
