#include "dl4j/archive.h"

#include "dl4j/dl4j.h"
#include "dl4j/names.h"

#define CONFIGURATION "configuration.json"

static size_t field_at(const FileContent *content, size_t offset) {
    return content->bytes[offset] | (size_t)content->bytes[offset + 1] << 8;
}

/* SameDiff writes a FlatBuffer with no identifier. Its root table, right after that table's list of
 * fields, has variables, nodes and a configuration as its second, third and fifth. */
static bool is_bare_samediff(const FileContent *content) {
    enum { HEAD_SIZE = 64, FIELDS = 4, VARIABLES = 1, NODES = 2, SETTINGS = 4, MOST_FIELDS = 12 };
    if (content->size < HEAD_SIZE || field_at(content, 2) != 0) {
        return content->size >= HEAD_SIZE && memcmp(content->bytes, "SDNB", 4) == 0;
    }
    size_t root = field_at(content, 0);
    if (root > 8 + FIELDS + 2 * MOST_FIELDS || field_at(content, root + 2) != 0) {
        return false;
    }
    size_t list_size = field_at(content, root);
    if (list_size <= FIELDS + 2 * SETTINGS || list_size > root || root - list_size >= 8) {
        return false;
    }
    size_t fields = root - list_size + FIELDS;
    return field_at(content, root - list_size) == list_size &&
           field_at(content, fields + (size_t)2 * VARIABLES) != 0 &&
           field_at(content, fields + (size_t)2 * NODES) != 0 &&
           field_at(content, fields + (size_t)2 * SETTINGS) != 0;
}

/* Its keys are sorted, and in every release the first is "backprop" or "backpropType". */
static bool is_bare_configuration(const FileContent *content) {
    static const char key[] = "\"backprop";
    enum { FURTHEST_KEY = 16 };
    for (size_t i = 1; i < FURTHEST_KEY && i + strlen(key) <= content->size; i++) {
        if (memcmp(content->bytes + i, key, strlen(key)) == 0) {
            return memchr(content->bytes, '{', i) != NULL;
        }
    }
    return false;
}

bool lc_dl4j_recognize(const FileContent *content) {
    return lc_zip_recognize(content) || is_bare_samediff(content) || is_bare_configuration(content);
}

static NORETURN void refuse_samediff(Attempt *attempt) {
    lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
               "it is a SameDiff graph, which is not supported; expected a MultiLayerNetwork or a "
               "ComputationGraph, as Deeplearning4j's ModelSerializer writes");
}

static NORETURN void refuse_other_archive(Attempt *attempt, const Zip *zip) {
    static const char unpack[] = "a zip archive with a model in it; unpack it first";
    static const struct {
        const char *ending;
        const char *guess;
    } signs[] = {
        {"data.pkl", "a PyTorch zip archive; export the model to ONNX"},
        {"weights.h5", "a Keras zip archive; convert the model to TensorFlow Lite or ONNX"},
        {"coefficients.bin", "a Deeplearning4j zip archive without its " CONFIGURATION},
        {"syn0.txt", "a zip archive of Deeplearning4j word vectors, which are no network"},
        {".npy", "a zip archive of NumPy arrays"},
        {".onnx", unpack},
        {".tflite", unpack},
        {".zip", "a zip archive with another in it; unpack it first"},
    };
    const char *guess = "a zip archive without " CONFIGURATION ", such as PyTorch and Keras write";
    for (size_t i = 0; i < zip->members.count; i++) {
        const char *name = zip->members.items[i].name;
        if (ends_with(name, ".fb") || ends_with(name, ".sdnb")) {
            refuse_samediff(attempt);
        }
        for (size_t j = 0; j < COUNT_OF(signs); j++) {
            guess = ends_with(name, signs[j].ending) ? signs[j].guess : guess;
        }
    }
    lc_abandon(attempt, LICHEN_ERROR_FORMAT,
               "expected an ONNX, TensorFlow Lite or Deeplearning4j model, but found %s", guess);
}

/* A model that was unpacked and zipped again is in a folder. The one nearest the top counts. */
static const ZipMember *find_configuration(const Zip *zip) {
    const ZipMember *found = NULL;
    for (size_t i = 0; i < zip->members.count; i++) {
        const char *name = zip->members.items[i].name;
        bool is_configuration = strcmp(name, CONFIGURATION) == 0 ||
                                ends_with(name, "/" CONFIGURATION) ||
                                ends_with(name, "\\" CONFIGURATION);
        if (is_configuration && (found == NULL || strlen(name) < strlen(found->name))) {
            found = &zip->members.items[i];
        }
    }
    return found;
}

static const ZipMember *find_beside(const Archive *archive, const char *wanted) {
    const char *folder = archive->configuration->name;
    size_t folder_size = strlen(folder) - strlen(CONFIGURATION);
    for (size_t i = 0; i < archive->zip.members.count; i++) {
        const char *name = archive->zip.members.items[i].name;
        if (strncmp(name, folder, folder_size) == 0 && strcmp(name + folder_size, wanted) == 0) {
            return &archive->zip.members.items[i];
        }
    }
    return NULL;
}

Archive lc_archive_open(Attempt *attempt, const FileContent *content, int64_t inflation_limit) {
    if (is_bare_samediff(content)) {
        refuse_samediff(attempt);
    }
    if (!lc_zip_recognize(content)) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "it is the JSON text of a Deeplearning4j configuration, without the parameters; "
                   "expected the zip archive that ModelSerializer writes");
    }
    Archive archive = {.zip = lc_zip_open(attempt, content, inflation_limit)};
    archive.configuration = find_configuration(&archive.zip);
    if (archive.configuration == NULL) {
        refuse_other_archive(attempt, &archive.zip);
    }
    archive.parameters = find_beside(&archive, "coefficients.bin");
    archive.normalizer = find_beside(&archive, "normalizer.bin");
    return archive;
}

FileContent lc_archive_read(Attempt *attempt, const Archive *archive, const ZipMember *member,
                            int limit_mib, Arena *arena) {
    if (member->size > (uint64_t)limit_mib << 20) {
        lc_abandon(attempt, LICHEN_ERROR_LIMIT,
                   "it inflates to %" PRIu64 " bytes, past the limit of %d MiB", member->size,
                   limit_mib);
    }
    return lc_zip_read(attempt, &archive->zip, member, arena);
}
