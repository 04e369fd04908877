/* Cutting a source into words, and making it ready for the compiler. */
#include "filters/opencl/source.h"

#include "base/unicode.h"

#include <stdio.h>

static const char helpers[] = "#define lichen_at(x, y) \\\n"
                              "    (min(max((int)(y), 0), (int)height - 1) * (int)width + \\\n"
                              "     min(max((int)(x), 0), (int)width - 1))\n";

static const char enable_doubles[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

#define RENAME(name, replacement) "#undef " name "\n#define " name " " replacement "\n"
#define TYPE(width)                                                                                \
    RENAME("double" width, "float" width) RENAME("convert_double" width, "convert_float" width)
#define LIMIT(name) RENAME("DBL_" name, "FLT_" name)
#define CONSTANT(name) RENAME("M_" name, "M_" name "_F")

/* Macros, so that the compiler's messages keep the user's columns too. */
/* clang-format off */
static const char narrow_doubles[] =
    TYPE("") TYPE("2") TYPE("3") TYPE("4") TYPE("8") TYPE("16")
    LIMIT("MAX") LIMIT("MIN") LIMIT("EPSILON") LIMIT("DIG") LIMIT("MANT_DIG")
    CONSTANT("E") CONSTANT("LOG2E") CONSTANT("LOG10E") CONSTANT("LN2") CONSTANT("LN10")
    CONSTANT("PI") CONSTANT("PI_2") CONSTANT("PI_4") CONSTANT("1_PI") CONSTANT("2_PI")
    CONSTANT("2_SQRTPI") CONSTANT("SQRT2") CONSTANT("SQRT1_2");
/* clang-format on */

/* ---- Words ---------------------------------------------------------------------------------- */

static size_t measure_name(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

/* Of a backslash that joins two lines. */
static size_t measure_splice(const char *text) {
    if (text[0] != '\\') {
        return 0;
    }
    size_t length = 1 + (text[1] == '\r');
    return text[length] == '\n' ? length + 1 : 0;
}

/* Up to `end` or the line's end, whichever comes first. */
static const char *skip_within_line(const char *text, char end) {
    while (*text != '\0' && *text != '\n' && *text != '\r' && *text != end) {
        size_t splice = measure_splice(text);
        bool escapes = end != '\n' && text[0] == '\\' && text[1] != '\0';
        text += splice > 0 ? splice : 1 + (size_t)escapes;
    }
    return text;
}

/* Past the comment, string or space that comes next, if one does. */
static const char *skip_blank(const char *text) {
    if (text[0] == '/' && text[1] == '/') {
        return skip_within_line(text, '\n');
    }
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end != NULL ? end + 2 : text + strlen(text);
    }
    if (text[0] == '"' || text[0] == '\'') {
        const char *end = skip_within_line(text + 1, text[0]);
        return end + (*end == text[0]);
    }
    return text + (is_ascii_space(text[0]) ? 1 : measure_splice(text));
}

static void split(KernelSource *source, const char *text) {
    int directive_count = 0;
    int directive = 0;
    while (*text != '\0') {
        if (*text == '\n' || *text == '\r') {
            directive = 0;
        } else if (*text == '#' && directive == 0) {
            directive = ++directive_count;
        }
        const char *next = skip_blank(text);
        if (next == text) {
            size_t length = measure_name(text);
            next = text + (length > 0 ? length : 1);
            LIST_APPEND(source->attempt, source->words,
                        ((Word){text, (size_t)(next - text), directive}));
        }
        text = next;
    }
    LIST_APPEND(source->attempt, source->words, ((Word){text, 0, 0}));
}

/* ---- Doubles -------------------------------------------------------------------------------- */

static bool mentions_double(const KernelSource *source) {
    const size_t length = strlen("double");
    for (const Word *word = source->words.items; word->length > 0; word++) {
        if (strncmp(word->start, "double", length) == 0 &&
            length + strspn(word->start + length, "123468") == word->length) {
            return true;
        }
    }
    return false;
}

/* To enable an extension that the device lacks is an error. `copy` has the same layout as `text`.
 */
static void blank_out_pragmas(const KernelSource *source, const char *text, char *copy) {
    const Word *words = source->words.items;
    for (size_t i = 0; i + 4 < source->words.count; i++) {
        bool enables =
            word_is(&words[i], "#") && word_is(&words[i + 1], "pragma") &&
            (word_is(&words[i + 4], "cl_khr_fp64") || word_is(&words[i + 4], "cl_amd_fp64"));
        for (const Word *word = &words[i]; enables && word->directive == words[i].directive;
             word++) {
            memset(copy + (word->start - text), ' ', word->length);
        }
    }
}

KernelSource lc_read_kernel_source(Attempt *attempt, const char *text, bool device_has_double) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    static const char restart[] = "#line 1 \"source\"\n";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) {
        text += strlen(byte_order_mark);
    }
    KernelSource source = {.attempt = attempt};
    split(&source, text);
    source.narrows_doubles = !device_has_double && mentions_double(&source);
    const char *doubles = device_has_double ? enable_doubles : narrow_doubles;

    size_t start = strlen(helpers) + strlen(doubles) + strlen(restart);
    size_t size = start + strlen(text) + sizeof "\n";
    char *joined = ALLOCATE(attempt, char, size);
    snprintf(joined, size, "%s%s%s%s\n", helpers, doubles, restart, text);
    if (!device_has_double) {
        blank_out_pragmas(&source, text, joined + start);
    }
    source.text = joined;
    return source;
}
