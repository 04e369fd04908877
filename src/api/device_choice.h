#ifndef LICHEN_API_DEVICE_CHOICE_H
#define LICHEN_API_DEVICE_CHOICE_H

#include "api/options.h"
#include "runtime/model.h"

/* Gives the model the device that the options ask for. Here `error` is never NULL. */
bool lc_model_choose_device(lichen_model *model, const lichen_options *options,
                            lichen_error *error);

#endif
