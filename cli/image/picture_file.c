/* A PNG or JPEG picture as an image file. It is decoded whole. */
#include "allocate.h"
#include "codecs/codecs.h"
#include "image/formats.h"

typedef struct PictureFile {
    ImageFile file;
    lichen_picture picture;
} PictureFile;

static void read_region(ImageFile *file, const Destination *destination) {
    const uint8_t *pixels = ((PictureFile *)file)->picture.pixels;
    const lichen_image *format = &file->format;
    const lichen_region *region = &destination->region;
    Run run = {
        .x = region->x, .width = region->width, .bands = format->bands, .type = format->type};
    for (run.y = region->y; run.y < region->y + region->height; run.y++) {
        run.samples = pixels + (run.y * format->width + run.x) * pixel_bytes_of(format);
        deliver_run(destination, &run);
    }
}

static void close_file(ImageFile *file) {
    release_picture(&((PictureFile *)file)->picture);
}

/* Grey that came out as colour keeps its first channel, and perhaps its last. */
static void pack_grey(const lichen_picture *picture, bool keeps_alpha) {
    int64_t size = (int64_t)lichen_type_size(picture->type);
    int64_t pixel_bytes = count_channels(picture->channels) * size;
    uint8_t *packed = (uint8_t *)picture->pixels;
    const uint8_t *pixel = packed;
    for (int64_t i = 0; i < picture->width * picture->height; i++, pixel += pixel_bytes) {
        for (int64_t byte = 0; byte < size; byte++) {
            *packed++ = pixel[byte];
        }
        for (int64_t byte = 0; byte < size && keeps_alpha; byte++) {
            *packed++ = pixel[pixel_bytes - size + byte];
        }
    }
}

ImageFile *open_picture(const File *file, const ReadOptions *options) {
    Decoded decoded = decode_picture(file, options->palette == PALETTE_INDICES);
    const lichen_picture *picture = &decoded.picture;
    int bands = count_channels(picture->channels);
    bool has_alpha = bands == 4 && !decoded.has_clear_grey;
    if (decoded.is_grey && bands > 1) {
        pack_grey(picture, has_alpha);
        bands = 1 + has_alpha;
    }
    if (decoded.has_palette && !decoded.is_grey) {
        note_palette(file->path, options);
    }
    PictureFile *opened = ALLOCATE(PictureFile, 1);
    opened->picture = *picture;
    opened->file = (ImageFile){
        .path = file->path,
        .format = {sizeof(lichen_image), picture->type, picture->width, picture->height, 1, bands,
                   .has_no_data = decoded.has_clear_grey, .no_data = decoded.clear_grey},
        .metadata = {.resolution = {decoded.pixels_per_inch[0], decoded.pixels_per_inch[1]},
                     .resolution_unit = PER_INCH,
                     .is_colour = bands >= 3,
                     .has_alpha = has_alpha},
        .read = read_region,
        .close = close_file};
    return &opened->file;
}
