#include "codecs/tiff/pages.h"

#include "allocate.h"
#include "codecs/tiff/colours.h"
#include "codecs/tiff/hyperstack.h"
#include "codecs/tiff/tags.h"
#include "console.h"

#include <stdlib.h>

/* ---- One page ------------------------------------------------------------------------------- */

static Layout read_layout(TIFF *tiff) {
    Layout layout = {.is_tiled = TIFFIsTiled(tiff) != 0};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.height);
    layout.samples = read_short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL);
    layout.bits = read_short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    layout.sample_format = read_short_tag(tiff, TIFFTAG_SAMPLEFORMAT);
    uint32_t block_width = layout.width;
    uint32_t block_height = layout.height;
    if (layout.is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &block_height);
    } else {
        TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &block_height);
    }
    layout.block_width = block_width;
    layout.block_height = layout.is_tiled ? block_height : least(block_height, layout.height);
    bool is_planar = read_short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    layout.planes = is_planar ? layout.samples : 1;
    /* An absurd depth is refused later, and must not overflow here. */
    int64_t pixel_bits = (is_planar ? 1 : layout.samples) * least(layout.bits, 128);
    layout.row_bytes = divide_up(layout.block_width * pixel_bits, 8);
    return layout;
}

static bool hold_like_images(const Layout *a, const Layout *b) {
    return a->width == b->width && a->height == b->height && a->samples == b->samples &&
           a->bits == b->bits && a->sample_format == b->sample_format;
}

static bool have_like_blocks(const Layout *a, const Layout *b) {
    return a->is_tiled == b->is_tiled && a->block_width == b->block_width &&
           a->block_height == b->block_height && a->planes == b->planes;
}

static bool is_raw(TIFF *tiff) {
    return read_short_tag(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
           read_short_tag(tiff, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
}

static void check_sizes(const TiffHandle *handle, const Layout *layout, int64_t largest_piece) {
    if (layout->width == 0 || layout->height == 0 || layout->block_width == 0 ||
        layout->block_height == 0 || layout->row_bytes == 0) {
        fail_as_damaged(handle, "one of its sizes is 0");
    }
    if (layout->width > INT32_MAX || layout->height > INT32_MAX) {
        fail("'%s' claims to be %" PRIu32 "x%" PRIu32 ", past the limit of 2^31 - 1 a side",
             handle->path, layout->width, layout->height);
    }
    double piece =
        (double)layout->row_bytes * (double)(layout->is_tiled ? layout->block_height : 1);
    if (piece > (double)largest_piece) {
        fail("'%s' claims to have %s of %.0f MiB each, which is more than --memory allows",
             handle->path, layout->is_tiled ? "tiles" : "rows", piece / (1 << 20));
    }
    uint32_t depth = 1;
    TIFFGetField(handle->tiff, TIFFTAG_IMAGEDEPTH, &depth);
    if (depth > 1) {
        fail("'%s' has a whole volume in one page; expected a page for each slice", handle->path);
    }
}

/* Finds a file that is cut short, or has a false size, before any work is done. */
static void check_blocks(const TiffHandle *handle, const Layout *layout) {
    TIFF *tiff = handle->tiff;
    uint16_t compression = read_short_tag(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(compression) || compression == COMPRESSION_OJPEG) {
        fail("'%s' has compression %d, which lichen cannot read; convert it with gdal_translate",
             handle->path, compression);
    }
    uint32_t count = layout->is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    if ((double)count != (double)blocks_in_plane(layout) * (double)layout->planes) {
        fail_as_damaged(handle, "its size does not fit the number of its strips or tiles");
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = TIFFGetStrileOffset(tiff, i);
        uint64_t size = TIFFGetStrileByteCount(tiff, i);
        if (offset == 0 && size == 0) {
            continue;
        }
        if (offset == 0 || size == 0) {
            fail_as_damaged(handle, "a strip or tile is missing");
        }
        if (compression == COMPRESSION_NONE) {
            int64_t top =
                i % blocks_in_plane(layout) / blocks_across(layout) * layout->block_height;
            uint64_t rows = (uint64_t)least(layout->block_height, layout->height - top);
            if (size / rows < (uint64_t)layout->row_bytes) {
                fail_as_cut_short(handle);
            }
            size = rows * (uint64_t)layout->row_bytes;
        }
        if (offset > handle->end || size > handle->end - offset) {
            fail_as_cut_short(handle);
        }
    }
}

bool turn_to_page(const Pages *pages, TiffHandle *handle, int64_t page) {
    uint64_t offset = pages->offsets[pages->stride != 0 ? 0 : page];
    if (TIFFCurrentDirOffset(handle->tiff) != offset) {
        require_tiff(handle, TIFFSetSubDirectory(handle->tiff, offset) == 1);
    }
    ask_for_rgb(handle->tiff);
    return is_raw(handle->tiff);
}

/* ---- All pages ------------------------------------------------------------------------------ */

static uint32_t read_role(TIFF *tiff) {
    uint32_t role = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &role);
    return role & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static void add_page(Pages *pages) {
    /* The list is full whenever its count is 0 or a power of two. */
    if ((pages->count & (pages->count - 1)) == 0) {
        size_t capacity = 2 * (size_t)pages->count + 1;
        pages->offsets = reallocate(pages->offsets, capacity * sizeof *pages->offsets);
    }
    pages->offsets[pages->count++] = TIFFCurrentDirOffset(pages->handle->tiff);
}

static bool turn_to_next(const TiffHandle *handle) {
    if (TIFFLastDirectory(handle->tiff)) {
        return false;
    }
    require_tiff(handle, TIFFReadDirectory(handle->tiff) == 1);
    return true;
}

/* Some files begin with a thumbnail, and some call their only image one. */
static void skip_to_main_image(const TiffHandle *handle) {
    while (read_role(handle->tiff) != 0) {
        if (!turn_to_next(handle)) {
            require_tiff(handle, TIFFSetDirectory(handle->tiff, 0) == 1);
            return;
        }
    }
}

static void add_later_pages(Pages *pages) {
    const TiffHandle *handle = pages->handle;
    while (turn_to_next(handle)) {
        Layout layout = read_layout(handle->tiff);
        uint32_t role = read_role(handle->tiff);
        if ((role & FILETYPE_MASK) != 0) {
            add_note("'%s' has a mask, which was not used", handle->path);
        } else if (role == 0 && !hold_like_images(&layout, &pages->layout)) {
            add_note("'%s' has pages of another size or type, which were left out", handle->path);
        } else if (role == 0 && !have_like_blocks(&layout, &pages->layout)) {
            fail("'%s' has pages whose strips or tiles differ; expected one layout", handle->path);
        } else if (role == 0) {
            check_blocks(handle, &layout);
            add_page(pages);
        }
    }
}

/* Past 4 GB, ImageJ writes one directory, and then all the pixels in a row. */
static void find_contiguous_pages(Pages *pages, double described) {
    const Layout *layout = &pages->layout;
    const TiffHandle *handle = pages->handle;
    if (!turn_to_page(pages, pages->handle, 0) || layout->is_tiled) {
        return;
    }
    uint64_t stride = (uint64_t)layout->row_bytes * layout->height * (uint64_t)layout->planes;
    uint64_t room = (handle->end - TIFFGetStrileOffset(handle->tiff, 0)) / stride;
    /* A single page that was taken out of a stack often keeps its description. */
    if (room < 2) {
        return;
    }
    if ((double)room < described) {
        fail_as_cut_short(handle);
    }
    pages->stride = stride;
    pages->count = (int64_t)described;
}

static void arrange_pages(Pages *pages, Hyperstack *stack) {
    double described = (double)stack->channels * (double)stack->slices * (double)stack->frames;
    if (stack->is_imagej && pages->count == 1 && described > 1) {
        find_contiguous_pages(pages, described);
    }
    if (described == (double)pages->count) {
        return;
    }
    if (stack->is_described && !stack->is_imagej && described < (double)pages->count) {
        add_note("'%s' holds several images, and only the first was used", pages->handle->path);
        return;
    }
    if (described > 1) {
        add_note("'%s' has %" PRId64 " pages, but describes %.0f; they were taken as plain slices",
                 pages->handle->path, pages->count, described);
    }
    stack->channels = 1;
    stack->slices = pages->count;
    stack->frames = 1;
    stack->order = "CZT";
}

Pages find_pages(TiffHandle *handle, const ReadOptions *options, ImageFile *file) {
    skip_to_main_image(handle);
    Pages pages = {.handle = handle, .layout = read_layout(handle->tiff)};
    const Layout *layout = &pages.layout;
    Hyperstack *stack = &file->metadata.stack;
    check_sizes(handle, layout, options->largest_piece);
    read_metadata_tags(handle->tiff, &file->metadata);
    read_description(read_text_tag(handle->tiff, TIFFTAG_IMAGEDESCRIPTION), layout->samples,
                     &file->metadata);
    pages.coding = read_coding(handle, layout, options, file);
    check_blocks(handle, layout);
    add_page(&pages);
    add_later_pages(&pages);
    arrange_pages(&pages, stack);

    file->format.struct_size = sizeof file->format;
    file->format.type = pages.coding.type;
    file->format.width = layout->width;
    file->format.height = layout->height;
    file->format.depth = stack->slices * stack->frames;
    file->format.bands = stack->channels * layout->samples * pages.coding.table_bands;
    file->metadata.is_colour &= stack->channels == 1;
    file->metadata.has_alpha &= stack->channels == 1;
    return pages;
}
