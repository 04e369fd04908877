/* Listing and describing the devices. */
#ifndef LICHEN_CLI_DEVICES_H
#define LICHEN_CLI_DEVICES_H

#include "json.h"
#include "lichen.h"

lichen_devices *list_devices(void);

/* A heading, and the device's facts beneath it. */
void print_device(const lichen_device_info *device);

/* Says why there is no OpenCL device, if there is none. */
void print_missing_devices(const lichen_devices *devices);

/* These two add the same to the open object. */
void write_device(Json *json, const lichen_device_info *device);
void write_missing_devices(Json *json, const lichen_devices *devices);

#endif
