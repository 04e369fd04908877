/* Asking an OpenCL device what it is and what it can do. */
#include "base/integers.h"
#include "opencl/listing.h"

#include <string.h>

enum {
    CL_PLATFORM_VERSION = 0x0901,
    CL_PLATFORM_NAME = 0x0902,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_LOCAL_MEM_TYPE = 0x1022,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_DEVICE_ENDIAN_LITTLE = 0x1026,
    CL_DEVICE_AVAILABLE = 0x1027,
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028,
    CL_DEVICE_NAME = 0x102B,
    CL_DEVICE_VENDOR = 0x102C,
    CL_DRIVER_VERSION = 0x102D,
    CL_DEVICE_PROFILE = 0x102E,
    CL_DEVICE_VERSION = 0x102F,
    CL_DEVICE_EXTENSIONS = 0x1030,
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035
};

enum { CL_DEVICE_TYPE_CPU = 1 << 1, CL_DEVICE_TYPE_GPU = 1 << 2 };
enum { CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7 };
enum { CL_LOCAL = 1 };

/* Once a question has failed, the rest are answered with zeros. */
typedef struct Interview {
    const ClApi *api;
    ClDescription *device;
    lichen_error *error;
    bool has_failed;
    char text[16384]; /* The last answer in words. Lists of extensions reach a quarter of this. */
} Interview;

/* ---- Questions ------------------------------------------------------------------------------ */

static void ask(Interview *interview, uint32_t name, void *answer, size_t capacity) {
    const ClApi *api = interview->api;
    const ClDescription *device = interview->device;
    memset(answer, 0, capacity);
    if (interview->has_failed) {
        return;
    }
    bool is_of_platform = name < CL_DEVICE_TYPE;
    ClStatus status = is_of_platform
                          ? api->GetPlatformInfo(device->platform, name, capacity, answer, NULL)
                          : api->GetDeviceInfo(device->id, name, capacity, answer, NULL);
    const char *call = is_of_platform ? "clGetPlatformInfo" : "clGetDeviceInfo";
    interview->has_failed = !lc_cl_check(status, call, interview->error);
}

static uint32_t ask_u32(Interview *interview, uint32_t name) {
    uint32_t answer;
    ask(interview, name, &answer, sizeof answer);
    return answer;
}

static int64_t ask_i64(Interview *interview, uint32_t name) {
    uint64_t answer;
    ask(interview, name, &answer, sizeof answer);
    return answer > INT64_MAX ? INT64_MAX : (int64_t)answer;
}

/* Valid until the next such question. Some drivers pad their names with spaces. */
static const char *ask_text(Interview *interview, uint32_t name) {
    char *text = interview->text;
    ask(interview, name, text, sizeof interview->text - 1);
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' '; length--) {
        text[length - 1] = '\0';
    }
    return text + strspn(text, " ");
}

static void copy_text(Interview *interview, uint32_t name, char text[CL_TEXT_CAPACITY]) {
    text[0] = '\0';
    lc_text_append(text, CL_TEXT_CAPACITY, "%s", ask_text(interview, name));
}

/* ---- Answers -------------------------------------------------------------------------------- */

static bool is_software(const char *product) {
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader", "Basic Render"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strstr(product, names[i]) != NULL) {
            return true;
        }
    }
    return false;
}

/* OpenCL 1.0 does not know the question, and its GPUs are nearly all cards. */
static bool shares_host_memory(const Interview *interview) {
    uint32_t answer = 0;
    ClStatus status = interview->api->GetDeviceInfo(
        interview->device->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof answer, &answer, NULL);
    return status == CL_SUCCESS && answer != 0;
}

static ClDeviceKind read_kind(Interview *interview) {
    int64_t type = ask_i64(interview, CL_DEVICE_TYPE);
    bool claims_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    bool claims_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    if ((claims_cpu && claims_gpu) || is_software(interview->device->product)) {
        return CL_KIND_SOFTWARE;
    }
    if (claims_gpu) {
        return shares_host_memory(interview) ? CL_KIND_INTEGRATED_GPU : CL_KIND_DISCRETE_GPU;
    }
    return claims_cpu ? CL_KIND_CPU : CL_KIND_ACCELERATOR;
}

static int64_t read_largest_group(Interview *interview) {
    size_t in_all;
    size_t along[16];
    ask(interview, CL_DEVICE_MAX_WORK_GROUP_SIZE, &in_all, sizeof in_all);
    ask(interview, CL_DEVICE_MAX_WORK_ITEM_SIZES, along, sizeof along);
    return min_i64((int64_t)in_all, min_i64((int64_t)along[0], (int64_t)along[1]));
}

static void read_limits(Interview *interview, ClLimits *limits) {
    limits->is_gpu = interview->device->kind <= CL_KIND_INTEGRATED_GPU;
    limits->has_local_memory = ask_u32(interview, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
    limits->compute_units = max_i64(ask_u32(interview, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    limits->megahertz = ask_u32(interview, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    limits->memory_bytes = ask_i64(interview, CL_DEVICE_GLOBAL_MEM_SIZE);
    limits->largest_allocation = ask_i64(interview, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    limits->local_bytes = ask_i64(interview, CL_DEVICE_LOCAL_MEM_SIZE);
    limits->largest_group = max_i64(read_largest_group(interview), 1);
}

static void read_arithmetic(Interview *interview, ClDescription *device) {
    int64_t floats = ask_i64(interview, CL_DEVICE_SINGLE_FP_CONFIG);
    device->divides_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    bool is_embedded = strcmp(ask_text(interview, CL_DEVICE_PROFILE), "EMBEDDED_PROFILE") == 0;
    const char *extensions = ask_text(interview, CL_DEVICE_EXTENSIONS);
    device->limits.has_int64 = !is_embedded || strstr(extensions, "cles_khr_int64") != NULL;
    device->limits.has_double = strstr(extensions, "cl_khr_fp64") != NULL;
    device->has_half = strstr(extensions, "cl_khr_fp16") != NULL;
}

/* NULL if there is none. */
static const char *read_obstacle(Interview *interview) {
    const uint16_t one = 1;
    bool is_host_little_endian = *(const uint8_t *)&one == 1;
    if (ask_u32(interview, CL_DEVICE_AVAILABLE) == 0) {
        return "is not available";
    }
    if (ask_u32(interview, CL_DEVICE_COMPILER_AVAILABLE) == 0) {
        return "has no compiler";
    }
    if ((ask_u32(interview, CL_DEVICE_ENDIAN_LITTLE) != 0) != is_host_little_endian) {
        return "has another byte order than the CPU";
    }
    return NULL;
}

bool lc_cl_describe(const ClApi *api, ClDescription *device, lichen_error *error) {
    Interview interview = {.api = api, .device = device, .error = error};
    copy_text(&interview, CL_DEVICE_NAME, device->product);
    copy_text(&interview, CL_DEVICE_VENDOR, device->vendor);
    copy_text(&interview, CL_DEVICE_VERSION, device->version);
    copy_text(&interview, CL_DRIVER_VERSION, device->driver_version);
    copy_text(&interview, CL_PLATFORM_NAME, device->platform_name);
    copy_text(&interview, CL_PLATFORM_VERSION, device->platform_version);
    device->kind = read_kind(&interview);
    read_limits(&interview, &device->limits);
    read_arithmetic(&interview, device);
    const char *obstacle = read_obstacle(&interview);
    if (interview.has_failed) {
        return false;
    }
    return obstacle == NULL ||
           lc_fail(error, LICHEN_ERROR_DEVICE, "%s %s", device->product, obstacle);
}
