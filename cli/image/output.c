#include "image/output.h"

#include "allocate.h"
#include "image/samples.h"

/* The pages that each slice has. */
static int64_t count_planes(const OutputImage *output) {
    return output->writer->splits_bands ? output->image.bands : 1;
}

static int64_t page_row_bytes(const OutputImage *output) {
    return output->image.width * pixel_bytes_of(&output->image) / count_planes(output);
}

/* `rows` is the part of the image that waits together, in the order of the file. */
static void keep_region(OutputImage *output, const lichen_region *region, const uint8_t *pixels,
                        const lichen_region *rows) {
    const lichen_image *image = &output->image;
    int64_t planes = count_planes(output);
    int64_t piece_bytes = pixel_bytes_of(image) / planes;
    for (int64_t row = 0; row < region->depth * region->height; row++) {
        int64_t y = region->y + row % region->height - rows->y;
        for (int64_t plane = 0; plane < planes; plane++) {
            const uint8_t *run = pixels + (row * region->width * planes + plane) * piece_bytes;
            if (planes > 1) {
                copy_band(image->type, run, planes, output->batch, 1, region->width);
                run = output->batch;
            }
            int64_t page = row / region->height * planes + plane;
            int64_t place = (page * rows->height + y) * image->width + region->x;
            store_write(&output->waiting, place * piece_bytes, run, region->width * piece_bytes);
        }
    }
}

static void pass_rows_on(OutputImage *output, int64_t count) {
    int64_t row_bytes = page_row_bytes(output);
    for (int64_t done = 0; done < count; done += rows_in_batch(row_bytes)) {
        int64_t batch = least(rows_in_batch(row_bytes), count - done);
        const uint8_t *rows =
            store_view(&output->waiting, done * row_bytes, batch * row_bytes, output->batch);
        output->writer->write(output->writer, rows, batch);
    }
}

static lichen_status write_region(void *user_data, const lichen_region *region, void *pixels,
                                  lichen_error *error) {
    (void)error;
    OutputImage *output = user_data;
    const lichen_image *image = &output->image;
    int64_t planes = count_planes(output);
    bool spans_pages = region->depth > 1 || planes > 1;
    lichen_region rows = {.y = spans_pages ? 0 : region->y,
                          .height = spans_pages ? image->height : region->height};
    if (planes == 1 && region->width == image->width && region->height == rows.height) {
        output->writer->write(output->writer, pixels, region->depth * region->height);
        return LICHEN_OK;
    }
    keep_region(output, region, pixels, &rows);
    if (region->x + region->width == image->width &&
        region->y + region->height == rows.y + rows.height) {
        pass_rows_on(output, region->depth * planes * rows.height);
    }
    return LICHEN_OK;
}

OutputImage *start_output(const lichen_image *format, RowWriter *writer, Allowance allowance) {
    OutputImage *output = ALLOCATE(OutputImage, 1);
    *output = (OutputImage){.image = *format, .writer = writer, .waiting.allowance = allowance};
    output->image.transfer = write_region;
    output->image.user_data = output;
    output->batch = ALLOCATE(uint8_t, (size_t)greatest(BATCH_BYTES, page_row_bytes(output)));
    return output;
}

void finish_output(OutputImage *output) {
    output->writer->finish(output->writer);
    store_close(&output->waiting);
}
