#include "outputs.h"

#include "allocate.h"
#include "elements.h"
#include "files.h"
#include "npy.h"
#include "system.h"
#include "text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In bytes. File systems allow 255, and suffixes need some of those. */
enum { LONGEST_NAME = 160 };

static Output make_output(const char *name, const lichen_value *value) {
    Output output = {.name = name, .value = value, .shown = value};
    lichen_kind kind = lichen_value_kind(value);
    if (kind == LICHEN_TENSOR) {
        return output;
    }
    output.item_count = lichen_value_count(value);
    output.items = ALLOCATE(Output, output.item_count);
    for (size_t i = 0; i < output.item_count; i++) {
        const char *part = i == 0 ? "keys" : "values";
        const char *item_name = kind == LICHEN_MAP ? part : format_text("%" PRIu64, (uint64_t)i);
        output.items[i] = make_output(item_name, lichen_value_item(value, i));
    }
    return output;
}

static lichen_value *dequantize(const lichen_value *codes, const lichen_value_info *info) {
    size_t count = lichen_value_count(codes);
    float *reals = ALLOCATE(float, count);
    Numbers numbers = {.tensor = codes};
    for (size_t i = 0; i < count; i++) {
        reals[i] = (float)((number_at(&numbers, i) - (double)info->zero_point) * info->scale);
    }
    return wrap_elements(LICHEN_F32, lichen_value_shape(codes), lichen_value_rank(codes), reals);
}

Outputs list_outputs(const lichen_session *session) {
    size_t count = lichen_session_output_count(session);
    Outputs outputs = {ALLOCATE(Output, count), count};
    for (size_t i = 0; i < count; i++) {
        const lichen_value_info *info = lichen_session_output_info(session, i);
        Output *output = &outputs.items[i];
        *output = make_output(info->name, lichen_session_output(session, i));
        if (info->scale != 0 && is_numeric(output->value)) {
            output->quantized = info;
            output->shown = dequantize(output->value, info);
        }
    }
    return outputs;
}

void release_outputs(Outputs outputs) {
    for (size_t i = 0; i < outputs.count; i++) {
        if (outputs.items[i].quantized != NULL) {
            lichen_value_release((lichen_value *)outputs.items[i].shown);
        }
    }
}

/* Windows takes these for devices, whatever their extension. */
static bool is_device_name(const char *name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul"};
    size_t length = strcspn(name, ". ");
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (length == 3 && strncasecmp(name, devices[i], 3) == 0) {
            return true;
        }
    }
    bool is_port = strncasecmp(name, "com", 3) == 0 || strncasecmp(name, "lpt", 3) == 0;
    if (is_port && length == 5) { /* The superscripts 1, 2 and 3 count as digits. */
        return name[3] == '\xC2' && strchr("\xB9\xB2\xB3", name[4]) != NULL;
    }
    return is_port && length == 4 && isdigit((unsigned char)name[3]);
}

/* The result has neither '~' nor '@', which leaves those to tell files apart. */
static const char *make_safe(const char *name) {
    const char *end = name + strlen(name);
    char *safe = ALLOCATE(char, LONGEST_NAME + 4);
    size_t size = 0;
    for (const char *next = name; next < end && size < LONGEST_NAME;) {
        const char *start = next;
        int32_t character = take_character(&next, end);
        bool is_kept =
            is_printable(character) && (character > 0x7F || isalnum(character) ||
                                        (size > 0 && strchr(".-+=, ()[]", character) != NULL));
        size_t length = is_kept ? (size_t)(next - start) : 1;
        memcpy(safe + size, is_kept ? start : "_", length);
        size += length;
    }
    return size == 0 || is_device_name(safe) ? format_text("_%s", safe) : safe;
}

typedef struct SavedFile {
    uint64_t number;
    const struct SavedFile *earlier;
} SavedFile;

static bool is_among(const char *path, const SavedFile *saved) {
    uint64_t number = system_file_number(path);
    for (; number != 0 && saved != NULL; saved = saved->earlier) {
        if (saved->number == number) {
            return true;
        }
    }
    return false;
}

/* Only the file system knows all that it takes for one name: capitals and accents beyond ASCII,
 * Windows' short names, and links. */
static const char *save_tensor(const lichen_value *tensor, const char *stem,
                               const SavedFile **saved) {
    const char *path = format_text("%s.npy", stem);
    while (is_among(path, *saved)) {
        stem = format_text("%s~", stem);
        path = format_text("%s.npy", stem);
    }
    write_npy(path, tensor);
    SavedFile *file = ALLOCATE(SavedFile, 1);
    *file = (SavedFile){system_file_number(path), *saved};
    *saved = file;
    return path;
}

static void save_output(Output *output, const char *stem, const SavedFile **saved) {
    if (lichen_value_kind(output->value) == LICHEN_TENSOR) {
        output->path = save_tensor(output->value, stem, saved);
    }
    for (size_t i = 0; i < output->item_count; i++) {
        save_output(&output->items[i], format_text("%s@%s", stem, output->items[i].name), saved);
    }
}

/* Of outputs that want one file, it goes to one whose name needed no change, or else the first.
 * Case is ignored, as some file systems ignore it. */
static bool must_yield(Outputs outputs, const char *const *safe_names, size_t index) {
    bool is_exact = strcmp(safe_names[index], outputs.items[index].name) == 0;
    for (size_t other = 0; other < outputs.count; other++) {
        if (other == index || strcasecmp(safe_names[other], safe_names[index]) != 0) {
            continue;
        }
        bool other_is_exact = strcmp(safe_names[other], outputs.items[other].name) == 0;
        if (other_is_exact == is_exact ? other < index : other_is_exact) {
            return true;
        }
    }
    return false;
}

void save_outputs(Outputs outputs, const char *folder) {
    const char **safe_names = ALLOCATE(const char *, outputs.count);
    for (size_t i = 0; i < outputs.count; i++) {
        safe_names[i] = make_safe(outputs.items[i].name);
    }
    const SavedFile *saved = NULL;
    for (size_t i = 0; i < outputs.count; i++) {
        const char *stem = join_path(folder, safe_names[i]);
        if (must_yield(outputs, safe_names, i)) {
            stem = format_text("%s~%" PRIu64, stem, (uint64_t)i);
        }
        save_output(&outputs.items[i], stem, &saved);
    }
}
