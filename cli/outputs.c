#include "outputs.h"

#include "allocate.h"
#include "dictionary.h"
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

/* The same for all names of one file, and NULL if there is no such file. */
static const char *identify_file(const char *path) {
    uint64_t number = system_file_number(path);
    return number != 0 ? format_text("%" PRIu64, number) : NULL;
}

static bool is_among(const char *path, const Dictionary *saved) {
    const char *file = identify_file(path);
    return file != NULL && dictionary_get(saved, file) != NULL;
}

/* Only the file system knows all that it takes for one name: capitals and accents beyond ASCII,
 * Windows' short names, and links. */
static const char *save_tensor(const lichen_value *tensor, const char *stem, Dictionary *saved) {
    const char *path = format_text("%s.npy", stem);
    while (is_among(path, saved)) {
        stem = format_text("%s~", stem);
        path = format_text("%s.npy", stem);
    }
    write_npy(path, tensor);
    const char *file = identify_file(path);
    if (file != NULL) {
        dictionary_put(saved, file, path);
    }
    return path;
}

static void save_output(Output *output, const char *stem, Dictionary *saved) {
    if (lichen_value_kind(output->value) == LICHEN_TENSOR) {
        output->path = save_tensor(output->value, stem, saved);
    }
    for (size_t i = 0; i < output->item_count; i++) {
        save_output(&output->items[i], format_text("%s@%s", stem, output->items[i].name), saved);
    }
}

static const char *in_lower_case(const char *name) {
    char *lower = copy_text(name, strlen(name));
    for (char *next = lower; *next != '\0'; next++) {
        *next = (char)tolower((unsigned char)*next);
    }
    return lower;
}

/* Of outputs that want one file, it goes to one whose name needed no change, or else the first.
 * Case is ignored, as some file systems ignore it. */
static const Dictionary *choose_owners(Outputs outputs, const char *const *safe_names) {
    Dictionary *owners = new_dictionary();
    for (size_t i = outputs.count; i-- > 0;) {
        dictionary_put(owners, in_lower_case(safe_names[i]), &outputs.items[i]);
    }
    for (size_t i = outputs.count; i-- > 0;) {
        if (strcmp(safe_names[i], outputs.items[i].name) == 0) {
            dictionary_put(owners, in_lower_case(safe_names[i]), &outputs.items[i]);
        }
    }
    return owners;
}

void save_outputs(Outputs outputs, const char *folder) {
    const char **safe_names = ALLOCATE(const char *, outputs.count);
    for (size_t i = 0; i < outputs.count; i++) {
        safe_names[i] = make_safe(outputs.items[i].name);
    }
    const Dictionary *owners = choose_owners(outputs, safe_names);
    Dictionary *saved = new_dictionary();
    for (size_t i = 0; i < outputs.count; i++) {
        const char *stem = join_path(folder, safe_names[i]);
        if (dictionary_get(owners, in_lower_case(safe_names[i])) != &outputs.items[i]) {
            stem = format_text("%s~%" PRIu64, stem, (uint64_t)i);
        }
        save_output(&outputs.items[i], stem, saved);
    }
}
