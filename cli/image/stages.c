#include "image/stages.h"

#include "allocate.h"
#include "console.h"
#include "files.h"
#include "image/tensors.h"
#include "system.h"

#include <string.h>

enum { MAX_TEXT_BYTES = 16 << 20 };

const lichen_stage_info *find_filter(const char *name) {
    const char *names = "";
    for (size_t i = 0; lichen_filter_stage_info(i) != NULL; i++) {
        const lichen_stage_info *info = lichen_filter_stage_info(i);
        if (strcmp(info->name, name) == 0) {
            return info;
        }
        names =
            join_text(names, lichen_filter_stage_info(i + 1) != NULL ? ", " : " or ", info->name);
    }
    if (*name == '-') {
        fail_usage("the filter's name must come before '%s'; expected %s", name, names);
    }
    fail_usage("unknown filter '%s'; expected %s", name, names);
}

/* ---- Options -------------------------------------------------------------------------------- */

static bool is_flag(const lichen_setting_info *setting) {
    return setting->kind == LICHEN_SETTING_CHOICE && setting->usual != NULL &&
           strcmp(setting->usual, "no") == 0 &&
           (strcmp(setting->choices, "no,yes") == 0 || strcmp(setting->choices, "yes,no") == 0);
}

static const char *placeholder_of(const lichen_setting_info *setting) {
    switch (setting->kind) {
    case LICHEN_SETTING_NUMBERS:
        return setting->most_items > 1 ? "X[,X]" : "X";
    case LICHEN_SETTING_INTEGERS:
        return setting->most_items > 1 ? "N[,N]" : "N";
    case LICHEN_SETTING_CHOICE:
        return "NAME";
    case LICHEN_SETTING_CHOICES:
        return "NAME[,NAME]";
    case LICHEN_SETTING_TENSOR:
        return "FILE|ROWS";
    default:
        return setting->usual == NULL ? "FILE|TEXT" : "TEXT";
    }
}

static const char *help_of(const lichen_setting_info *setting) {
    const char *help = setting->summary;
    if (setting->choices != NULL) {
        help = format_text("%s [%s]", help, setting->choices);
    }
    if (setting->usual == NULL) {
        return format_text("%s (required)", help);
    }
    return *setting->usual != '\0' ? format_text("%s (default: %s)", help, setting->usual) : help;
}

const Option *describe_settings(const lichen_stage_info *info) {
    size_t count = 0;
    while (info->settings[count] != NULL) {
        count++;
    }
    Option *options = ALLOCATE(Option, count + 2);
    for (size_t i = 0; i < count; i++) {
        const lichen_setting_info *setting = info->settings[i];
        options[i] = is_flag(setting)
                         ? (Option){setting->name, 0, NULL, setting->summary}
                         : (Option){setting->name, 0, placeholder_of(setting), help_of(setting)};
    }
    if (info->takes_parameters) {
        options[count] = (Option){"parameter", 0, "NAME=VALUE",
                                  "a number, a list, rows or a file; may be repeated"};
    }
    return options;
}

/* ---- Values --------------------------------------------------------------------------------- */

static void require_valid(lichen_status status, const lichen_error *error) {
    if (status == LICHEN_ERROR_ARGUMENT) {
        fail_usage("%s", error->message);
    }
    require(status, error);
}

lichen_stage *require_stage(lichen_stage *stage, const lichen_error *error) {
    if (stage == NULL) {
        fail("%s", error->message);
    }
    return stage;
}

void set_text_setting(lichen_stage *stage, const char *name, const char *text) {
    lichen_error error;
    require_valid(lichen_stage_set(stage, name, text, &error), &error);
}

/* A text that is required is a source, and may be a file's bare name. Others are only names. */
static const char *resolve_text(const lichen_setting_info *setting, const char *value) {
    if (*value == '@') {
        return read_text_file(value + 1, MAX_TEXT_BYTES);
    }
    bool names_file =
        setting->usual == NULL && strchr(value, '.') != NULL && system_is_plain_file(value);
    return names_file ? read_text_file(value, MAX_TEXT_BYTES) : value;
}

static void set_setting(lichen_stage *stage, const lichen_setting_info *setting,
                        const char *value) {
    if (setting->kind == LICHEN_SETTING_TENSOR) {
        lichen_error error;
        lichen_value *tensor = read_tensor(setting->name, value, 2);
        require_valid(lichen_stage_set_tensor(stage, setting->name, tensor, &error), &error);
        lichen_value_release(tensor);
    } else if (setting->kind == LICHEN_SETTING_TEXT) {
        set_text_setting(stage, setting->name, resolve_text(setting, value));
    } else {
        set_text_setting(stage, setting->name, is_flag(setting) ? "yes" : value);
    }
}

static void set_parameter(lichen_stage *stage, const char *text) {
    const char *sign = strchr(text, '=');
    if (sign == NULL || sign == text) {
        fail_usage("--parameter is '%s'; expected NAME=VALUE", text);
    }
    lichen_error error;
    const char *name = copy_text(text, (size_t)(sign - text));
    lichen_value *tensor = read_tensor(format_text("parameter %s", name), sign + 1, 0);
    require_valid(lichen_stage_set_parameter(stage, name, tensor, &error), &error);
    lichen_value_release(tensor);
}

void configure_stage(lichen_stage *stage, const lichen_stage_info *info,
                     const Arguments *arguments) {
    for (const lichen_setting_info *const *each = info->settings; *each != NULL; each++) {
        const char *value = option_text(arguments, (*each)->name);
        if (value != NULL) {
            set_setting(stage, *each, value);
        } else if ((*each)->usual == NULL) {
            fail_usage("%s needs --%s: %s", info->name, (*each)->name, (*each)->summary);
        }
    }
    TextList parameters = option_list(arguments, "parameter");
    for (size_t i = 0; i < parameters.count; i++) {
        set_parameter(stage, parameters.items[i]);
    }
}

void add_filter(lichen_chain *chain, const lichen_stage_info *info, const Arguments *arguments) {
    lichen_error error;
    lichen_stage *stage = lichen_chain_add_filter(chain, info->name, &error);
    configure_stage(require_stage(stage, &error), info, arguments);
}

void add_listed_filters(lichen_chain *chain, TextList lines) {
    for (size_t i = 0; i < lines.count; i++) {
        TextList words = split_words(lines.items[i]);
        const lichen_stage_info *info = find_filter(words.count > 0 ? words.items[0] : "");
        Verb verb = {.name = format_text("filter %s", info->name),
                     .groups = {{"", describe_settings(info)}}};
        Arguments arguments = parse_line(&verb, words);
        add_filter(chain, info, &arguments);
    }
}

bool lists_filter(TextList lines, const char *name) {
    for (size_t i = 0; i < lines.count; i++) {
        TextList words = split_words(lines.items[i]);
        if (words.count > 0 && strcmp(words.items[0], name) == 0) {
            return true;
        }
    }
    return false;
}
