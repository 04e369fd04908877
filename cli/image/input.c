#include "image/input.h"

#include "allocate.h"
#include "console.h"
#include "image/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_BANDS = 65535 };

double read_no_data(const char *option, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end != '\0') {
        fail_usage("--%s is '%s'; expected a number, or nan", option, text);
    }
    return narrow_real(value);
}

static void override_no_data(ImageFile *file, const char *text) {
    lichen_image *format = &file->format;
    format->has_no_data = strcasecmp(text, "none") != 0;
    format->no_data = format->has_no_data ? read_no_data("no-data", text) : 0;
    if (!can_hold(format->type, format->no_data)) {
        add_note("no sample of '%s' can be %s, since they are %s", file->path, text,
                 lichen_type_name(format->type));
        format->has_no_data = false;
    }
}

static const char *describe_size(const lichen_image *format) {
    const char *size = format_text("%" PRId64 "x%" PRId64, format->width, format->height);
    return format->depth > 1 ? format_text("%s with %" PRId64 " slices", size, format->depth)
                             : size;
}

static bool are_equal(TagValues a, TagValues b) {
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof(double)) == 0);
}

static void check_match(const ImageFile *first, const ImageFile *other) {
    if (strcmp(describe_size(&first->format), describe_size(&other->format)) != 0) {
        fail("'%s' is %s; expected %s, as '%s' is", other->path, describe_size(&other->format),
             describe_size(&first->format), first->path);
    }
    const Georeference *a = &first->metadata.geo;
    const Georeference *b = &other->metadata.geo;
    bool is_alike = are_equal(a->tie_points, b->tie_points) &&
                    are_equal(a->pixel_scale, b->pixel_scale) &&
                    are_equal(a->transformation, b->transformation);
    if (is_georeferenced(&other->metadata) && !is_alike) {
        add_note("'%s' and '%s' have different georeferencing; the result has the first's",
                 first->path, other->path);
    }
}

static bool share_no_data(const lichen_image *a, const lichen_image *b) {
    return a->has_no_data == b->has_no_data && (!a->has_no_data || a->no_data == b->no_data ||
                                                (isnan(a->no_data) && isnan(b->no_data)));
}

/* The widest type serves. Files that disagree about no-data meet in float32, with NaN for it. */
static void merge_formats(InputImage *input) {
    lichen_image *image = &input->image;
    *image = input->layers[0].file->format;
    bool disagree = false;
    for (size_t i = 1; i < input->layer_count; i++) {
        const lichen_image *format = &input->layers[i].file->format;
        disagree |= !share_no_data(image, format);
        image->bands += format->bands;
        if (lichen_type_size(format->type) > lichen_type_size(image->type)) {
            image->type = format->type;
        }
    }
    if (disagree) {
        image->type = LICHEN_F32;
        image->has_no_data = true;
        image->no_data = NAN;
    }
    for (size_t i = 0; i < input->layer_count; i++) {
        const lichen_image *format = &input->layers[i].file->format;
        input->layers[i].destination =
            (Destination){.type = image->type,
                          .replaces_no_data = disagree && format->has_no_data,
                          .no_data = format->no_data};
    }
}

/* Returns the numbers of the chosen bands, and makes the image have that many. */
static const int64_t *choose_bands(const char *text, lichen_image *image) {
    int64_t available = image->bands;
    int64_t *chosen = ALLOCATE(int64_t, (size_t)greatest(available, MAX_BANDS));
    for (int64_t band = 0; band < available; band++) {
        chosen[band] = band;
    }
    if (text == NULL) {
        return chosen;
    }
    image->bands = strchr(text, 'x') == NULL ? parse_sizes(text, chosen, MAX_BANDS) : 0;
    if (image->bands < 1) {
        fail_usage("--input-bands is '%s'; expected numbers such as 2,1,0", text);
    }
    for (int64_t band = 0; band < image->bands; band++) {
        if (chosen[band] >= available) {
            fail("--input-bands has %" PRId64 "; the input's bands are 0 to %" PRId64, chosen[band],
                 available - 1);
        }
    }
    return chosen;
}

static void assign_bands(InputImage *input, const int64_t *chosen) {
    int64_t bands = input->image.bands;
    int64_t first_band = 0;
    for (size_t i = 0; i < input->layer_count; i++) {
        int64_t *picks = ALLOCATE(int64_t, (size_t)bands);
        for (int64_t band = 0; band < bands; band++) {
            picks[band] = chosen[band] - first_band;
        }
        input->layers[i].destination.bands = bands;
        input->layers[i].destination.picks = input->has_own_bands ? NULL : picks;
        first_band += input->layers[i].file->format.bands;
    }
}

static lichen_status read_region(void *user_data, const lichen_region *region, void *pixels,
                                 lichen_error *error) {
    (void)error;
    const InputImage *input = user_data;
    for (size_t i = 0; i < input->layer_count; i++) {
        const Layer *layer = &input->layers[i];
        Destination destination = layer->destination;
        destination.region = *region;
        destination.region.z += input->first_slice;
        destination.pixels = pixels;
        layer->file->read(layer->file, &destination);
    }
    return LICHEN_OK;
}

InputImage *open_input(const char *path, const Arguments *arguments, ReadOptions options) {
    static const char *const uses[] = {[PALETTE_COLOURS] = "colours",
                                       [PALETTE_INDICES] = "indices"};
    TextList others = option_list(arguments, "with");
    const char *no_data = option_text(arguments, "no-data");
    const char *bands = option_text(arguments, "input-bands");
    InputImage *input = ALLOCATE(InputImage, 1);
    input->layer_count = 1 + others.count;
    input->layers = ALLOCATE(Layer, input->layer_count);
    options.palette = option_choice(arguments, "palette", uses, COUNT_OF(uses), PALETTE_AS_USUAL);
    options.allowance.bytes /= (int64_t)input->layer_count;
    for (size_t i = 0; i < input->layer_count; i++) {
        ImageFile *file = open_image_file(i == 0 ? path : others.items[i - 1], &options);
        input->layers[i].file = file;
        read_side_files(file->path, &file->metadata);
        check_match(input->layers[0].file, file);
        if (no_data != NULL) {
            override_no_data(file, no_data);
        }
    }
    merge_formats(input);
    input->has_own_bands = others.count == 0 && bands == NULL;
    assign_bands(input, choose_bands(bands, &input->image));
    input->image.transfer = read_region;
    input->image.user_data = input;

    input->metadata = input->layers[0].file->metadata;
    if (!input->has_own_bands) {
        input->metadata.is_colour &= input->image.bands == 3;
        input->metadata.has_alpha = false;
    }
    return input;
}

void close_input(InputImage *input) {
    for (size_t i = 0; i < input->layer_count; i++) {
        input->layers[i].file->close(input->layers[i].file);
    }
}
