/* Finding a kernel among a source's words, and the names and types of its arguments. The source has
 * compiled, but the preprocessor may have hidden any nonsense from the compiler. */
#include "filters/opencl/source.h"

typedef struct Words {
    const Word *first;
    const Word *end;
} Words;

static const char *text_of(const KernelSource *source, const Word *word) {
    return lc_duplicate_text(source->attempt, word->start, word->length);
}

static bool is_among(const Word *word, const char *const *texts) {
    while (*texts != NULL && !word_is(word, *texts)) {
        texts++;
    }
    return *texts != NULL;
}

/* The bracket that closes this one, or else the last word. */
static const Word *find_closing(const Word *word) {
    for (int depth = 0; word->length > 0; word++) {
        depth += word_is(word, "(") - word_is(word, ")");
        if (depth <= 0) {
            break;
        }
    }
    return word;
}

static const Word *after(const Word *word) {
    return word + (word->length > 0);
}

/* ---- Types ---------------------------------------------------------------------------------- */

/* LICHEN_TYPE_UNKNOWN unless the words are one of the number types. */
static lichen_type read_plain_type(const KernelSource *source, Words words) {
    static const struct {
        const char *name;
        lichen_type type;
        lichen_type if_unsigned;
    } types[] = {{"char", LICHEN_I8, LICHEN_U8},    {"uchar", LICHEN_U8, LICHEN_U8},
                 {"short", LICHEN_I16, LICHEN_U16}, {"ushort", LICHEN_U16, LICHEN_U16},
                 {"int", LICHEN_I32, LICHEN_U32},   {"uint", LICHEN_U32, LICHEN_U32},
                 {"long", LICHEN_I64, LICHEN_U64},  {"ulong", LICHEN_U64, LICHEN_U64},
                 {"float", LICHEN_F32, LICHEN_F32}, {"double", LICHEN_F64, LICHEN_F64}};
    bool is_unsigned = false;
    const Word *base = NULL;
    for (const Word *word = words.first; word < words.end; word++) {
        if (word_is(word, "unsigned") || word_is(word, "signed")) {
            is_unsigned = word_is(word, "unsigned");
        } else if (base == NULL || word_is(base, "int")) {
            base = word;
        } else if (!word_is(word, "int")) {
            return LICHEN_TYPE_UNKNOWN;
        }
    }
    if (base == NULL) {
        return is_unsigned ? LICHEN_U32 : LICHEN_TYPE_UNKNOWN;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (word_is(base, types[i].name)) {
            lichen_type type = is_unsigned ? types[i].if_unsigned : types[i].type;
            return type == LICHEN_F64 && source->narrows_doubles ? LICHEN_F32 : type;
        }
    }
    return LICHEN_TYPE_UNKNOWN;
}

/* What `name` is made to stand for, if a typedef or a #define begins at this word. */
static Words read_alias(const Word *word, const char *name) {
    enum { LONGEST_TYPE = 3 };
    const Word *end = after(word);
    if (word_is(word, "typedef")) {
        while (end->length > 0 && end - word <= LONGEST_TYPE && !word_is(end, name)) {
            end++;
        }
        return word_is(end, name) && word_is(end + 1, ";") ? (Words){word + 1, end} : (Words){0};
    }
    if (word->directive == 0 || !word_is(word, "define") || !word_is(end, name)) {
        return (Words){0};
    }
    while (end->directive == word->directive && end - word <= LONGEST_TYPE + 2) {
        end++;
    }
    return (Words){word + 2, end};
}

/* Only the preprocessor knows which of several definitions holds, so they must agree. */
static lichen_type read_type(const KernelSource *source, Words words) {
    lichen_type type = read_plain_type(source, words);
    if (type != LICHEN_TYPE_UNKNOWN || words.end - words.first != 1) {
        return type;
    }
    const char *name = text_of(source, words.first);
    bool is_found = false;
    for (const Word *word = source->words.items; word->length > 0; word++) {
        Words alias = read_alias(word, name);
        if (alias.first == NULL) {
            continue;
        }
        if (is_found && read_plain_type(source, alias) != type) {
            lc_abandon(source->attempt, LICHEN_ERROR_ARGUMENT,
                       "the type '%.100s' has several definitions; give it one", name);
        }
        type = read_plain_type(source, alias);
        is_found = true;
    }
    return type;
}

static Declaration read_declaration(const KernelSource *source, Words words) {
    static const char *const qualifiers[] = {"const",        "volatile", "restrict",  "__restrict",
                                             "__restrict__", "global",   "__global",  "constant",
                                             "__constant",   "private",  "__private", NULL};
    Declaration declaration = {0};
    LIST(Word) kept = {0};
    for (const Word *word = words.first; word < words.end && !word_is(word, "["); word++) {
        declaration.is_pointer |= word_is(word, "*") || word_is(word + 1, "[");
        if (!word_is(word, "*") && !is_among(word, qualifiers)) {
            LIST_APPEND(source->attempt, kept, *word);
        }
    }
    if (kept.count > 0) {
        const Word *name = &kept.items[kept.count - 1];
        declaration.name = text_of(source, name);
        declaration.type = read_type(source, (Words){kept.items, name});
    }
    if (declaration.type == LICHEN_TYPE_UNKNOWN) {
        const char *start = words.first->start;
        int length = (int)(words.end->start - start);
        lc_abandon(source->attempt, LICHEN_ERROR_ARGUMENT,
                   "cannot pass the argument '%.*s'; expected an integer, float or double, or a "
                   "global or constant pointer to those",
                   length < 200 ? length : 200, start);
    }
    return declaration;
}

/* ---- Kernels -------------------------------------------------------------------------------- */

/* The name of the next kernel that has a body, or NULL. */
static const Word *next_kernel(const Word *word) {
    bool is_kernel = false;
    for (; word->length > 0; word = after(word)) {
        if (word->directive != 0) {
            continue;
        }
        is_kernel |= word_is(word, "kernel") || word_is(word, "__kernel");
        if (!is_kernel || !word_is(word + 1, "(")) {
            continue;
        }
        const Word *name = word;
        word = find_closing(word + 1);
        if (word_is(name, "__attribute__")) {
            continue;
        }
        if (!word_is(after(word), ";")) {
            return name;
        }
        is_kernel = false;
    }
    return NULL;
}

static const Word *choose_kernel(const KernelSource *source, const char *name) {
    char names[400] = "";
    const Word *chosen = NULL;
    int matches = 0;
    for (const Word *each = next_kernel(source->words.items); each != NULL;
         each = next_kernel(find_closing(each + 1))) {
        lc_text_append(names, sizeof names, "%s%.*s", names[0] != '\0' ? ", " : "",
                       (int)each->length, each->start);
        if (name == NULL || word_is(each, name)) {
            chosen = each;
            matches++;
        }
    }
    if (names[0] == '\0') {
        lc_abandon(source->attempt, LICHEN_ERROR_ARGUMENT, "the source has no __kernel function");
    }
    if (matches != 1) {
        lc_abandon(source->attempt, LICHEN_ERROR_ARGUMENT,
                   "'kernel' must name exactly one of the source's kernels, which are %s", names);
    }
    return chosen;
}

KernelSignature lc_read_kernel_signature(const KernelSource *source, const char *name) {
    const Word *kernel = choose_kernel(source, name);
    const Word *closing = find_closing(kernel + 1);
    KernelSignature signature = {.name = text_of(source, kernel)};
    for (const Word *first = kernel + 2; first < closing && !word_is(first, "void");) {
        const Word *end = first;
        while (end < closing && !word_is(end, ",")) {
            end++;
        }
        if (signature.count == MOST_USER_ARGUMENTS) {
            lc_abandon(source->attempt, LICHEN_ERROR_ARGUMENT,
                       "the kernel passes the limit of %d arguments", MOST_USER_ARGUMENTS);
        }
        signature.arguments[signature.count++] = read_declaration(source, (Words){first, end});
        first = after(end);
    }
    return signature;
}
