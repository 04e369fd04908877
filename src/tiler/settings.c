#include "tiler/settings.h"

#include "base/numerals.h"

#include <math.h>
#include <string.h>

enum { MOST_ITEMS = 1024 };

static const char separators[] = ", \t";

const Setting *lc_settings_find(const Settings *settings, const char *name, bool is_parameter) {
    const Setting *setting = settings->first;
    while (setting != NULL &&
           (setting->is_parameter != is_parameter || strcmp(setting->name, name) != 0)) {
        setting = setting->next;
    }
    return setting;
}

/* Puts a copy of `draft` in place of any earlier value, and returns it. Its numbers may be NULL, to
 * be written afterwards. */
static Setting *store(Settings *settings, const Setting *draft, lichen_error *error) {
    size_t numbers_size = (size_t)draft->count * sizeof(double);
    size_t name_size = strlen(draft->name) + 1;
    size_t text_size = draft->text != NULL ? strlen(draft->text) + 1 : 0;
    size_t size = sizeof *draft + numbers_size + name_size + text_size;
    Setting *setting = lc_heap_allocate(NULL, size);
    if (setting == NULL) {
        lc_fail_memory(error, size);
        return NULL;
    }
    char *next = (char *)(setting + 1);
    *setting = *draft;
    setting->numbers =
        draft->numbers != NULL ? memcpy(next, draft->numbers, numbers_size) : (void *)next;
    setting->name = memcpy(next + numbers_size, draft->name, name_size);
    if (draft->text != NULL) {
        setting->text = memcpy(next + numbers_size + name_size, draft->text, text_size);
    }
    const Setting *old = lc_settings_find(settings, draft->name, draft->is_parameter);
    Setting **link = &settings->first;
    while (*link != old) {
        link = &(*link)->next;
    }
    setting->next = old != NULL ? old->next : NULL;
    lc_heap_free(*link);
    *link = setting;
    return setting;
}

static const lichen_setting_info *find_info(const Settings *settings, const char *name,
                                            lichen_error *error) {
    const lichen_setting_info *const *all = settings->info->settings;
    for (size_t i = 0; all[i] != NULL; i++) {
        if (strcmp(all[i]->name, name) == 0) {
            return all[i];
        }
    }
    lc_fail(error, LICHEN_ERROR_ARGUMENT, "%s has no setting '%.200s'; %s", settings->info->name,
            name, all[0] != NULL ? "expected" : "it takes none");
    for (size_t i = 0; all[i] != NULL; i++) {
        lc_error_append(error, "%s %s", i > 0 ? "," : "", all[i]->name);
    }
    return NULL;
}

static bool refuse_kind(const lichen_setting_info *info, const char *given, lichen_error *error) {
    static const char *const kinds[] = {"",      "numbers", "integers", "a name",
                                        "names", "text",    "a tensor"};
    return lc_fail(error, LICHEN_ERROR_ARGUMENT, "'%s' takes %s, and not %s", info->name,
                   kinds[info->kind], given);
}

static bool check_number(const lichen_setting_info *info, double number, lichen_error *error) {
    bool is_integer = info->kind == LICHEN_SETTING_INTEGERS;
    if (number >= info->lowest && number <= info->highest &&
        (!is_integer || number == floor(number))) {
        return true;
    }
    char texts[3][NUMERAL_CAPACITY + 1] = {{0}};
    const double numbers[] = {number, info->lowest, info->highest};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        lc_write_numeral(LICHEN_F64, (Number){.real = numbers[i]}, texts[i]);
    }
    return lc_fail(error, LICHEN_ERROR_ARGUMENT, "'%s' is %s; expected %s from %s to %s",
                   info->name, texts[0], is_integer ? "an integer" : "a number", texts[1],
                   texts[2]);
}

static bool check_count(const lichen_setting_info *info, size_t count, int64_t most,
                        lichen_error *error) {
    return (count > 0 && count <= (size_t)most) ||
           lc_fail(error, LICHEN_ERROR_ARGUMENT, "'%s' has %" PRIu64 " values; expected %s%" PRId64,
                   info->name, (uint64_t)count, most > 1 ? "1 to " : "", most);
}

bool lc_settings_set_numbers(Settings *settings, const char *name, const double *numbers,
                             size_t count, lichen_error *error) {
    const lichen_setting_info *info = find_info(settings, name, error);
    if (info == NULL) {
        return false;
    }
    if (info->kind != LICHEN_SETTING_NUMBERS && info->kind != LICHEN_SETTING_INTEGERS) {
        return refuse_kind(info, "numbers", error);
    }
    bool is_valid = check_count(info, count, info->most_items, error);
    for (size_t i = 0; i < count && is_valid; i++) {
        is_valid = check_number(info, numbers[i], error);
    }
    Setting draft = {.name = name, .numbers = numbers, .count = (int64_t)count};
    return is_valid && store(settings, &draft, error) != NULL;
}

/* Takes the first item from a list. It is empty once the list has ended. */
static lichen_string next_item(const char **list) {
    const char *start = *list + strspn(*list, separators);
    size_t size = strcspn(start, separators);
    *list = start + size;
    return (lichen_string){start, size};
}

static bool read_item(const lichen_setting_info *info, lichen_string item, double *value,
                      lichen_error *error) {
    Number number;
    if (info->choices == NULL && lc_read_numeral(LICHEN_F64, item, &number)) {
        *value = number.real;
        return true;
    }
    const char *choices = info->choices != NULL ? info->choices : "";
    for (int place = 0; *choices != '\0'; place++) {
        lichen_string choice = next_item(&choices);
        if (choice.size == item.size && memcmp(choice.bytes, item.bytes, item.size) == 0) {
            *value = place;
            return true;
        }
    }
    return lc_fail(error, LICHEN_ERROR_ARGUMENT, "'%s' is '%.*s'; expected %s%s", info->name,
                   item.size < 200 ? (int)item.size : 200, item.bytes,
                   info->choices != NULL ? "one of " : "a number",
                   info->choices != NULL ? info->choices : "");
}

bool lc_settings_set_text(Settings *settings, const char *name, const char *text,
                          lichen_error *error) {
    const lichen_setting_info *info = find_info(settings, name, error);
    if (info == NULL) {
        return false;
    }
    if (info->kind == LICHEN_SETTING_TENSOR) {
        return refuse_kind(info, "text", error);
    }
    if (info->kind == LICHEN_SETTING_TEXT) {
        return store(settings, &(Setting){.name = name, .text = text}, error) != NULL;
    }
    double values[MOST_ITEMS];
    size_t count = 0;
    for (lichen_string item = next_item(&text); item.size > 0; item = next_item(&text), count++) {
        if (count < MOST_ITEMS && !read_item(info, item, &values[count], error)) {
            return false;
        }
    }
    if (info->choices == NULL) {
        return check_count(info, count,
                           info->most_items < MOST_ITEMS ? info->most_items : MOST_ITEMS, error) &&
               lc_settings_set_numbers(settings, name, values, count, error);
    }
    Setting draft = {.name = name, .numbers = values, .count = (int64_t)count};
    return check_count(info, count, info->kind == LICHEN_SETTING_CHOICE ? 1 : MOST_ITEMS, error) &&
           store(settings, &draft, error) != NULL;
}

static bool check_takes_tensor(const Settings *settings, const char *name, bool is_parameter,
                               lichen_error *error) {
    if (is_parameter) {
        return settings->info->takes_parameters ||
               lc_fail(error, LICHEN_ERROR_ARGUMENT, "%s takes no parameters",
                       settings->info->name);
    }
    const lichen_setting_info *info = find_info(settings, name, error);
    return info != NULL &&
           (info->kind == LICHEN_SETTING_TENSOR || refuse_kind(info, "a tensor", error));
}

bool lc_settings_set_tensor(Settings *settings, const char *name, bool is_parameter,
                            const lichen_value *tensor, lichen_error *error) {
    if (!check_takes_tensor(settings, name, is_parameter, error)) {
        return false;
    }
    if (tensor->kind != LICHEN_TENSOR || !type_is_number(tensor->type) || tensor->count == 0 ||
        tensor->data == NULL) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "'%.200s' must be a tensor of one or more numbers", name);
    }
    Setting draft = {.name = name,
                     .is_parameter = is_parameter,
                     .count = (int64_t)tensor->count,
                     .shape = tensor->shape,
                     .type = tensor->type};
    Setting *setting = store(settings, &draft, error);
    for (int64_t i = 0; i < draft.count && setting != NULL; i++) {
        ((double *)setting->numbers)[i] = lc_load_real(tensor->type, tensor->data, i);
    }
    return setting != NULL;
}

bool lc_settings_init(Settings *settings, const lichen_stage_info *info, lichen_error *error) {
    *settings = (Settings){.info = info};
    for (const lichen_setting_info *const *each = info->settings; *each != NULL; each++) {
        const char *usual = (*each)->usual;
        if (usual != NULL && usual[0] != '\0' &&
            !lc_settings_set_text(settings, (*each)->name, usual, error)) {
            return false;
        }
    }
    return true;
}

bool lc_settings_check(const Settings *settings, lichen_error *error) {
    for (const lichen_setting_info *const *each = settings->info->settings; *each != NULL; each++) {
        if ((*each)->usual == NULL && lc_settings_find(settings, (*each)->name, false) == NULL) {
            return lc_fail(error, LICHEN_ERROR_ARGUMENT, "'%s' must be set: %s", (*each)->name,
                           (*each)->summary);
        }
    }
    return true;
}

void lc_settings_release(Settings *settings) {
    while (settings->first != NULL) {
        Setting *setting = settings->first;
        settings->first = setting->next;
        lc_heap_free(setting);
    }
}
