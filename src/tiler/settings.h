/* The values of a stage's settings and parameters. */
#ifndef LICHEN_TILER_SETTINGS_H
#define LICHEN_TILER_SETTINGS_H

#include "base/attempt.h"
#include "base/value.h"
#include "lichen_image.h"

/* These describe a setting, for a list that SETTINGS makes. */
#define SETTINGS(...) ((const lichen_setting_info *const[]){__VA_ARGS__, NULL})
#define NO_SETTINGS ((const lichen_setting_info *const[]){NULL})
#define NUMBERS(name, usual, most_items, lowest, highest, summary)                                 \
    (&(const lichen_setting_info){name, LICHEN_SETTING_NUMBERS, usual, summary, NULL, most_items,  \
                                  lowest, highest})
#define INTEGERS(name, usual, most_items, lowest, highest, summary)                                \
    (&(const lichen_setting_info){name, LICHEN_SETTING_INTEGERS, usual, summary, NULL, most_items, \
                                  lowest, highest})
#define CHOICE(name, usual, choices, summary)                                                      \
    (&(const lichen_setting_info){name, LICHEN_SETTING_CHOICE, usual, summary, choices, 0, 0, 0})
#define CHOICES(name, usual, choices, summary)                                                     \
    (&(const lichen_setting_info){name, LICHEN_SETTING_CHOICES, usual, summary, choices, 0, 0, 0})
#define TEXT_SETTING(name, usual, summary)                                                         \
    (&(const lichen_setting_info){name, LICHEN_SETTING_TEXT, usual, summary, NULL, 0, 0, 0})
#define TENSOR_SETTING(name, usual, summary)                                                       \
    (&(const lichen_setting_info){name, LICHEN_SETTING_TENSOR, usual, summary, NULL, 0, 0, 0})

/* One allocation holds it and all that it points to. */
typedef struct Setting {
    struct Setting *next;
    const char *name;
    bool is_parameter;
    const char *text;      /* Of a text, and else NULL. */
    const double *numbers; /* For choices, their places in the list of all. */
    int64_t count;         /* Of the numbers. */
    Shape shape;           /* Of a tensor. */
    lichen_type type;      /* What a tensor's elements were given as. */
} Setting;

typedef struct Settings {
    const lichen_stage_info *info;
    Setting *first;
} Settings;

/* Sets those that have a default. */
bool lc_settings_init(Settings *settings, const lichen_stage_info *info, lichen_error *error);
void lc_settings_release(Settings *settings);

bool lc_settings_set_text(Settings *settings, const char *name, const char *text,
                          lichen_error *error);
bool lc_settings_set_numbers(Settings *settings, const char *name, const double *numbers,
                             size_t count, lichen_error *error);
bool lc_settings_set_tensor(Settings *settings, const char *name, bool is_parameter,
                            const lichen_value *tensor, lichen_error *error);

/* Fails if one that must be set is not. */
bool lc_settings_check(const Settings *settings, lichen_error *error);

/* NULL if it has no value. */
const Setting *lc_settings_find(const Settings *settings, const char *name, bool is_parameter);

#endif
