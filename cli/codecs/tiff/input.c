/* Reads regions of a TIFF file. Uncompressed rows come straight from the file, and other strips and
 * tiles are decoded once. */
#include "allocate.h"
#include "codecs/tiff/checksum.h"
#include "codecs/tiff/hyperstack.h"
#include "codecs/tiff/pages.h"
#include "image/block_cache.h"
#include "system.h"

#include <stdlib.h>

typedef struct TiffFile {
    ImageFile file;
    Pages pages;
    BlockCache cache;
    double fill;          /* For the blocks that a sparse file leaves out. */
    bool has_huge_strips; /* They are decoded row by row, into the cache. */
    TiffHandle *mapped;   /* For those; or NULL. */
    uint8_t *block;
    uint8_t *batch;
    uint8_t *samples; /* One row of a block, as results. */
} TiffFile;

/* The part of one block that a region needs. */
typedef struct Part {
    const Destination *destination;
    int64_t page;
    int64_t plane;
    uint32_t index; /* Among the page's blocks. */
    Block block;
    Run run; /* Its first row. */
    int64_t height;
} Part;

/* Where a block's rows are: in memory, or at an offset in the cache's store or in the file. */
typedef struct Origin {
    const uint8_t *bytes;
    bool is_cached;
    int64_t offset;
} Origin;

static void read_raw(const TiffFile *file, int64_t offset, int64_t size, void *bytes) {
    const TiffHandle *handle = file->pages.handle;
    read_tiff_bytes(handle, (uint64_t)offset, bytes, size);
    int bits = TIFFIsByteSwapped(handle->tiff) ? file->pages.layout.bits : 8;
    if (bits == 16) {
        TIFFSwabArrayOfShort(bytes, size / 2);
    } else if (bits == 32) {
        TIFFSwabArrayOfLong(bytes, size / 4);
    } else if (bits == 64) {
        TIFFSwabArrayOfLong8(bytes, size / 8);
    }
}

static const uint8_t *fetch(TiffFile *file, const Origin *origin, int64_t start, int64_t size) {
    if (origin->bytes != NULL) {
        return origin->bytes + start;
    }
    if (origin->is_cached) {
        return store_view(&file->cache.store, origin->offset + start, size, file->batch);
    }
    read_raw(file, origin->offset + start, size, file->batch);
    return file->batch;
}

static void deliver_part(TiffFile *file, const Part *part, const Origin *origin) {
    const Layout *layout = &file->pages.layout;
    const Coding *coding = &file->pages.coding;
    int64_t samples = layout->samples / layout->planes;
    int64_t first = (part->run.x - part->block.area.x) * samples;
    int64_t count = part->run.width * samples;
    /* A narrow part of wide rows is fetched row by row. Eight samples always fill whole bytes. */
    bool is_narrow = part->run.width * 2 < layout->block_width && layout->row_bytes > 4096;
    int64_t skipped = is_narrow ? first / 8 * 8 : 0;
    int64_t last_row_bytes = divide_up((first + count - skipped) * layout->bits, 8);
    int64_t batch = is_narrow ? 1 : rows_in_batch(layout->row_bytes);
    first -= skipped;

    Run run = part->run;
    for (int64_t done = 0; done < part->height; done += batch) {
        int64_t rows = least(batch, part->height - done);
        int64_t start =
            (run.y - part->block.area.y) * layout->row_bytes + skipped * layout->bits / 8;
        const uint8_t *stored =
            fetch(file, origin, start, (rows - 1) * layout->row_bytes + last_row_bytes);
        for (int64_t row = 0; row < rows; row++, run.y++) {
            if (is_verbatim(coding)) {
                run.samples = stored + row * layout->row_bytes + first * layout->bits / 8;
            } else {
                decode_samples(coding, stored + row * layout->row_bytes, first, count,
                               file->samples);
                run.samples = file->samples;
            }
            deliver_run(part->destination, &run);
        }
    }
}

static void fill_part(const TiffFile *file, const Part *part) {
    Run run = part->run;
    for (int64_t i = 0; i < run.width * run.bands; i++) {
        store_sample(run.type, file->samples, i, file->fill);
    }
    run.samples = file->samples;
    for (; run.y < part->run.y + part->height; run.y++) {
        deliver_run(part->destination, &run);
    }
}

static void read_raw_part(TiffFile *file, const Part *part, int64_t offset) {
    const Layout *layout = &file->pages.layout;
    const Destination *destination = part->destination;
    const Run *run = &part->run;
    bool needs_no_copy = is_verbatim(&file->pages.coding) && destination->picks == NULL &&
                         run->bands == destination->bands && run->width == layout->block_width &&
                         run->width == destination->region.width;
    if (needs_no_copy) {
        read_raw(file, offset + (run->y - part->block.area.y) * layout->row_bytes,
                 part->height * layout->row_bytes,
                 destination_at(destination, run->z, run->y, run->x));
    } else {
        deliver_part(file, part, &(Origin){.offset = offset});
    }
}

/* libtiff would read all of the strip's compressed bytes into memory, unless they are mapped. */
static void decode_huge_strip(TiffFile *file, const Part *part, int64_t offset) {
    const Pages *pages = &file->pages;
    int64_t row_bytes = pages->layout.row_bytes;
    if (file->mapped == NULL) {
        file->mapped = open_tiff_handle(file->file.path, pages->handle->stream, "rc");
    }
    TiffHandle *handle = file->mapped;
    turn_to_page(pages, handle, part->page);
    require_tiff(handle, TIFFScanlineSize(handle->tiff) == row_bytes);
    verify_block(pages, part->index, NULL, 0, NULL);
    int64_t batch = rows_in_batch(row_bytes);
    for (int64_t done = 0; done < part->block.area.height; done += batch) {
        int64_t rows = least(batch, part->block.area.height - done);
        for (int64_t row = 0; row < rows; row++) {
            uint32_t y = (uint32_t)(part->block.area.y + done + row);
            require_tiff(handle, TIFFReadScanline(handle->tiff, file->batch + row * row_bytes, y,
                                                  (uint16_t)part->plane) == 1);
        }
        store_write(&file->cache.store, offset + done * row_bytes, file->batch, rows * row_bytes);
        if (handle->view != NULL) {
            system_trim(handle->view, (size_t)handle->end);
        }
    }
}

/* Returns the size of the rows that lie within the image. */
static int64_t decode_block(TiffFile *file, const Part *part) {
    const TiffHandle *handle = file->pages.handle;
    int64_t size = part->block.area.height * file->pages.layout.row_bytes;
    if (file->block == NULL) {
        file->block = ALLOCATE(uint8_t, (size_t)file->cache.block_bytes);
    }
    tmsize_t decoded =
        file->pages.layout.is_tiled
            ? TIFFReadEncodedTile(handle->tiff, part->index, file->block, file->cache.block_bytes)
            : TIFFReadEncodedStrip(handle->tiff, part->index, file->block, size);
    require_tiff(handle, decoded >= size);
    verify_block(&file->pages, part->index, file->block, decoded, file->batch);
    return size;
}

static void read_encoded_part(TiffFile *file, const Part *part) {
    BlockCache *cache = &file->cache;
    bool is_needed_later = cache_needs_later(cache, &part->block);
    Origin origin = {.is_cached = true, .offset = cache_find(cache, &part->block)};
    if (origin.offset == NOT_CACHED && file->has_huge_strips) {
        origin.offset = cache_add(cache, &part->block);
        decode_huge_strip(file, part, origin.offset);
    } else if (origin.offset == NOT_CACHED) {
        int64_t size = decode_block(file, part);
        origin.bytes = file->block;
        if (is_needed_later) {
            store_write(&cache->store, cache_add(cache, &part->block), file->block, size);
        }
    }
    deliver_part(file, part, &origin);
    /* A huge strip stays for a second pass, such as follows the statistics. */
    if (!is_needed_later && !file->has_huge_strips) {
        cache_drop(cache, &part->block);
    }
}

static void read_plane(TiffFile *file, Part *part) {
    const Pages *pages = &file->pages;
    const Layout *layout = &pages->layout;
    const lichen_region *region = &part->destination->region;
    bool is_raw = turn_to_page(pages, pages->handle, part->page);
    lichen_region *area = &part->block.area;
    int64_t right = region->x + region->width;
    int64_t bottom = region->y + region->height;
    for (int64_t row = region->y / layout->block_height; row * layout->block_height < bottom;
         row++) {
        area->y = row * layout->block_height;
        area->height = least(layout->block_height, layout->height - area->y);
        part->run.y = greatest(area->y, region->y);
        part->height = least(area->y + area->height, bottom) - part->run.y;
        for (int64_t column = region->x / layout->block_width; column * layout->block_width < right;
             column++) {
            area->x = column * layout->block_width;
            area->width = least(layout->block_width, layout->width - area->x);
            part->run.x = greatest(area->x, region->x);
            part->run.width = least(area->x + area->width, right) - part->run.x;
            part->index = (uint32_t)(part->plane * blocks_in_plane(layout) +
                                     row * blocks_across(layout) + column);
            part->block.number =
                part->page * layout->planes * blocks_in_plane(layout) + part->index;
            uint64_t offset = TIFFGetStrileOffset(pages->handle->tiff, part->index);
            if (offset == 0) {
                fill_part(file, part);
            } else if (is_raw) {
                read_raw_part(file, part, (int64_t)(offset + (uint64_t)part->page * pages->stride));
            } else {
                read_encoded_part(file, part);
            }
        }
    }
}

static void read_region(ImageFile *base, const Destination *destination) {
    TiffFile *file = (TiffFile *)base;
    const Hyperstack *stack = &base->metadata.stack;
    const lichen_region *region = &destination->region;
    int64_t planes = file->pages.layout.planes;
    int64_t plane_bands = base->format.bands / stack->channels / planes;
    cache_move_to(&file->cache, region);
    for (int64_t z = region->z; z < region->z + region->depth; z++) {
        for (int64_t i = 0; i < stack->channels * planes; i++) {
            Part part = {.destination = destination,
                         .page = find_page(stack, z, i / planes),
                         .plane = i % planes,
                         .block.area = {.z = z, .depth = 1},
                         .run = {.z = z,
                                 .first_band = i * plane_bands,
                                 .bands = plane_bands,
                                 .type = base->format.type}};
            if (wants_bands(destination, part.run.first_band, plane_bands)) {
                read_plane(file, &part);
            }
        }
    }
}

static void close_file(ImageFile *base) {
    TiffFile *file = (TiffFile *)base;
    if (file->mapped != NULL) {
        TIFFClose(file->mapped->tiff);
    }
    TIFFClose(file->pages.handle->tiff);
    fclose(file->pages.handle->stream);
    free(file->pages.offsets);
    store_close(&file->cache.store);
}

ImageFile *open_tiff(const char *path, FILE *stream, const ReadOptions *options) {
    TiffFile *file = ALLOCATE(TiffFile, 1);
    file->file = (ImageFile){.path = path, .read = read_region, .close = close_file};
    /* Neither map the file, nor pretend that a large strip is many small ones. */
    file->pages = find_pages(open_tiff_handle(path, stream, "rmc"), options, &file->file);

    const lichen_image *format = &file->file.format;
    const Layout *layout = &file->pages.layout;
    int64_t block_bytes = layout->block_height * layout->row_bytes;
    int64_t block_count = file->pages.count * layout->planes * blocks_in_plane(layout);
    file->cache = start_block_cache(format, block_count, block_bytes, options->allowance);
    file->fill = format->has_no_data ? format->no_data : 0;
    file->has_huge_strips =
        !layout->is_tiled && block_bytes > greatest(options->allowance.bytes / 4, BATCH_BYTES);
    file->batch = ALLOCATE(uint8_t, (size_t)greatest(layout->row_bytes, BATCH_BYTES));
    int64_t run_bands = layout->samples / layout->planes * file->pages.coding.table_bands;
    file->samples =
        allocate((size_t)(layout->block_width * run_bands), lichen_type_size(format->type));
    return &file->file;
}
