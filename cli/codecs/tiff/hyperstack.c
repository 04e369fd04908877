#include "codecs/tiff/hyperstack.h"

#include "allocate.h"
#include "codecs/tiff/xml.h"
#include "console.h"
#include "image/store.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The value that follows `lead`, up to any of `ends`; or NULL. */
static const char *find_value(const char *text, const char *lead, const char *ends) {
    const char *found = strstr(text, lead);
    if (found == NULL) {
        return NULL;
    }
    found += strlen(lead);
    return copy_text(found, strcspn(found, ends));
}

static double to_size(const char *text) {
    double number = text != NULL ? strtod(text, NULL) : 0;
    return number > 0 && isfinite(number) ? number : 0;
}

static int64_t to_count(const char *text) {
    return (int64_t)fmin(fmax(to_size(text), 1), INT32_MAX);
}

/* 0 for a unit that is unknown. */
static double microns_in(const char *unit) {
    static const struct {
        const char *name;
        double microns;
    } units[] = {{"\xC2\xB5m", 1}, {"\xCE\xBCm", 1},   {"\\u00B5m", 1},
                 {"um", 1},        {"micron", 1},      {"microns", 1},
                 {"pm", 1e-6},     {"\xC3\x85", 1e-4}, {"\xE2\x84\xAB", 1e-4},
                 {"nm", 1e-3},     {"mm", 1e3},        {"cm", 1e4},
                 {"m", 1e6},       {"in", 25400},      {"inch", 25400}};
    for (size_t i = 0; i < COUNT_OF(units) && unit != NULL; i++) {
        if (strcmp(units[i].name, unit) == 0) {
            return units[i].microns;
        }
    }
    return 0;
}

int64_t find_page(const Hyperstack *stack, int64_t z, int64_t channel) {
    int64_t page = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (stack->order[axis] == 'C') {
            page = page * stack->channels + channel;
        } else if (stack->order[axis] == 'Z') {
            page = page * stack->slices + z % stack->slices;
        } else {
            page = page * stack->frames + z / stack->slices;
        }
    }
    return page;
}

/* ---- ImageJ --------------------------------------------------------------------------------- */

static const char *imagej_value(const char *text, const char *key) {
    return find_value(text, format_text("\n%s=", key), "\r\n");
}

static void read_imagej(const char *text, Hyperstack *stack) {
    static const char *const other_keys[] = {"yunit", "zunit", "tunit", "fps"};
    *stack = (Hyperstack){.is_described = true,
                          .is_imagej = true,
                          .channels = to_count(imagej_value(text, "channels")),
                          .frames = to_count(imagej_value(text, "frames")),
                          .order = "CZT",
                          .unit = imagej_value(text, "unit"),
                          .spacing = to_size(imagej_value(text, "spacing")),
                          .interval = to_size(imagej_value(text, "finterval")),
                          .other_lines = ""};
    int64_t images = to_count(imagej_value(text, "images"));
    if (images % (stack->channels * stack->frames) != 0) {
        stack->channels = 1;
        stack->frames = 1;
    }
    stack->slices = images / (stack->channels * stack->frames);
    for (size_t i = 0; i < COUNT_OF(other_keys); i++) {
        const char *value = imagej_value(text, other_keys[i]);
        if (value != NULL) {
            stack->other_lines = format_text("%s%s=%s\n", stack->other_lines, other_keys[i], value);
        }
    }
}

static const char *add_line(const char *text, const char *key, double value, bool is_wanted) {
    return is_wanted ? format_text("%s%s=%.15g\n", text, key, value) : text;
}

const char *describe_for_imagej(const Metadata *metadata, int64_t channels) {
    const Hyperstack *stack = &metadata->stack;
    int64_t images = channels * stack->slices * stack->frames;
    const char *text = add_line("ImageJ=1.11a\n", "images", (double)images, true);
    text = add_line(text, "channels", (double)channels, channels > 1);
    text = add_line(text, "slices", (double)stack->slices, stack->slices > 1);
    text = add_line(text, "frames", (double)stack->frames, stack->frames > 1);
    text = add_line(text, "spacing", stack->spacing, stack->spacing > 0);
    text = add_line(text, "finterval", stack->interval, stack->interval > 0);
    if (channels > 1 || stack->frames > 1) {
        text = format_text("%shyperstack=true\nmode=grayscale\n", text);
    }
    if (stack->unit != NULL) {
        text = format_text("%sunit=%s\n", text, stack->unit);
    }
    return format_text("%s%s", text, stack->other_lines != NULL ? stack->other_lines : "");
}

/* ---- OME ------------------------------------------------------------------------------------ */

static double ome_microns(const XmlElement *element, char axis) {
    const char *unit = xml_attribute(element, format_text("PhysicalSize%cUnit", axis));
    double size = to_size(xml_attribute(element, format_text("PhysicalSize%c", axis)));
    return unit != NULL ? size * microns_in(unit) : size;
}

static void read_ome_pixels(const XmlElement *pixels, int64_t samples_per_page,
                            Metadata *metadata) {
    const char *order = xml_attribute(pixels, "DimensionOrder");
    if (order == NULL || strlen(order) != strlen("XYCZT") || strchr(order + 2, 'C') == NULL ||
        strchr(order + 2, 'Z') == NULL || strchr(order + 2, 'T') == NULL) {
        return;
    }
    Hyperstack *stack = &metadata->stack;
    const char *time_unit = xml_attribute(pixels, "TimeIncrementUnit");
    *stack = (Hyperstack){
        .is_described = true,
        .channels = greatest(to_count(xml_attribute(pixels, "SizeC")) / samples_per_page, 1),
        .slices = to_count(xml_attribute(pixels, "SizeZ")),
        .frames = to_count(xml_attribute(pixels, "SizeT")),
        .order = order + 2,
        .spacing = ome_microns(pixels, 'Z'),
        .interval = to_size(xml_attribute(pixels, "TimeIncrement"))};
    if (time_unit != NULL && strcmp(time_unit, "s") != 0) {
        stack->other_lines =
            format_text("tunit=%.*s\n", (int)strcspn(time_unit, "\r\n"), time_unit);
    }
    double width = ome_microns(pixels, 'X');
    double height = ome_microns(pixels, 'Y');
    if (width > 0) {
        stack->unit = "micron";
        metadata->resolution[0] = 1 / width;
        metadata->resolution[1] = 1 / (height > 0 ? height : width);
        metadata->resolution_unit = NO_UNIT;
    }
}

static void read_ome(const char *text, int64_t samples_per_page, Metadata *metadata) {
    /* Some writers put blanks first, where XML allows none. */
    XmlSearch pixels = xml_find_elements(text + strspn(text, " \t\r\n"), NULL, "Pixels");
    if (pixels.first != NULL) {
        read_ome_pixels(pixels.first, samples_per_page, metadata);
    } else if (pixels.fault != NULL) {
        add_note("the OME-XML is damaged (%s), so the pages were taken as plain slices",
                 pixels.fault);
    }
}

static const char *describe_calibration(const Metadata *metadata) {
    static const char *const plain_units[] = {[PER_INCH] = "inch", [PER_CENTIMETRE] = "cm"};
    const Hyperstack *stack = &metadata->stack;
    double microns =
        microns_in(stack->unit != NULL ? stack->unit : plain_units[metadata->resolution_unit]);
    const char *text = "";
    if (microns > 0 && metadata->resolution[0] > 0) {
        text = format_text(" PhysicalSizeX=\"%.9g\" PhysicalSizeY=\"%.9g\"",
                           microns / metadata->resolution[0], microns / metadata->resolution[1]);
    }
    const char *others = format_text("\n%s", stack->other_lines != NULL ? stack->other_lines : "");
    const char *depth_unit = imagej_value(others, "zunit");
    double depth = stack->spacing * (depth_unit != NULL ? microns_in(depth_unit) : microns);
    if (depth > 0) {
        text = format_text("%s PhysicalSizeZ=\"%.9g\"", text, depth);
    }
    if (stack->interval > 0 && imagej_value(others, "tunit") == NULL) {
        text = format_text("%s TimeIncrement=\"%.9g\"", text, stack->interval);
    }
    return text;
}

const char *describe_for_ome(const Metadata *metadata, const lichen_image *format,
                             int64_t channels) {
    static const char channel_format[] = "<Channel ID=\"Channel:0:%d\" SamplesPerPixel=\"%d\"/>";
    enum { DIGITS = 16 };
    size_t capacity = (size_t)channels * (sizeof channel_format + DIGITS);
    char *list = ALLOCATE(char, capacity);
    size_t size = 0;
    for (int i = 0; i < channels; i++) {
        size += (size_t)snprintf(list + size, capacity - size, channel_format, i,
                                 (int)(format->bands / channels));
    }
    return format_text(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
        "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\"><Image ID=\"Image:0\">"
        "<Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"%s\" SizeX=\"%" PRId64
        "\" SizeY=\"%" PRId64 "\" SizeC=\"%" PRId64 "\" SizeZ=\"%" PRId64 "\" SizeT=\"%" PRId64
        "\"%s>%s<TiffData IFD=\"0\" PlaneCount=\"%" PRId64 "\"/></Pixels></Image></OME>",
        format->type == LICHEN_F32 ? "float" : lichen_type_name(format->type), format->width,
        format->height, format->bands, metadata->stack.slices, metadata->stack.frames,
        describe_calibration(metadata), list, channels * format->depth);
}

void read_description(const char *text, int64_t samples_per_page, Metadata *metadata) {
    if (text == NULL) {
        return;
    }
    if (strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0) {
        read_imagej(text, &metadata->stack);
    } else if (strstr(text, "openmicroscopy.org") != NULL) {
        read_ome(text, samples_per_page, metadata);
    }
}
