#include "image/job.h"

#include "allocate.h"
#include "console.h"
#include "image/input.h"
#include "image/output.h"
#include "image/progress.h"
#include "image/samples.h"
#include "image/stages.h"
#include "model.h"
#include "system.h"

#include <string.h>

enum { USUAL_MEMORY = 1 << 30, LARGEST_SHARE = 64 << 20 };

const Option job_options[] = {
    {"before", 0, "'FILTER'", "first run this filter, with its options; may be repeated"},
    {"after", 0, "'FILTER'", "then run this filter, with its options; may be repeated"},
    {"memory", 0, "SIZE", "keep tiles and buffers within SIZE, such as 64M (default: 1G)"},
    {"tile", 0, "SIZE", "work on tiles of SIDE, WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH pixels"},
    DEVICE_OPTION,
    THREADS_OPTION,
    {"quiet", 'q', NULL, "print no progress and no notes"},
    HELP_OPTION,
    {0},
};

const Option image_file_options[] = {
    {"with", 0, "FILE", "add the bands of another image of the same size; may be repeated"},
    {"input-bands", 0, "N,N", "use only these bands, in this order; they count from 0"},
    {"palette", 0, "USE", "take the colours of an image with a palette, or its indices"},
    {"no-data", 0, "VALUE", "samples that are VALUE are missing; or none (default: the file's)"},
    {"output-no-data", 0, "VALUE", "mark missing results with VALUE (default: the input's)"},
    {"compression", 0, "NAME", "for TIFF: none (the default), lzw, deflate, zstd or packbits"},
    {0},
};

static const char *input_path(const Arguments *arguments) {
    return arguments->operands.items[arguments->operands.count - 2];
}

static const char *output_path(const Arguments *arguments) {
    return arguments->operands.items[arguments->operands.count - 1];
}

/* Reading and writing each get this much of the memory, and the tiles get the rest. */
static Allowance share_for_files(const Arguments *arguments) {
    int64_t memory = option_bytes(arguments, "memory", USUAL_MEMORY);
    return (Allowance){least(memory / 8, LARGEST_SHARE), output_path(arguments)};
}

static int64_t share_for_tiles(const Arguments *arguments) {
    return option_bytes(arguments, "memory", USUAL_MEMORY) - 2 * share_for_files(arguments).bytes;
}

static void set_limits(lichen_chain *chain, const Arguments *arguments) {
    lichen_error error;
    int64_t memory = share_for_tiles(arguments);
    require(lichen_chain_set(chain, LICHEN_CHAIN_MEMORY_BYTES, memory, &error), &error);

    const char *tile = option_text(arguments, "tile");
    if (tile == NULL) {
        return;
    }
    int64_t sides[3] = {0};
    int count = parse_sizes(tile, sides, COUNT_OF(sides));
    if (count == 1) {
        sides[count++] = sides[0];
    }
    bool is_valid = count > 0;
    for (int i = 0; i < count && is_valid; i++) {
        is_valid = sides[i] > 0 && lichen_chain_set(chain, LICHEN_CHAIN_TILE_WIDTH + i, sides[i],
                                                    NULL) == LICHEN_OK;
    }
    if (!is_valid) {
        fail_usage("--tile is '%s'; expected a size such as 512, 1024x256 or 256x256x32", tile);
    }
}

/* A filter that bears a device's name can run on no other. */
static const char *choose_usual_device(const Arguments *arguments, const char *filter_name) {
    static const char device[] = "opencl";
    bool is_named = filter_name != NULL && strcmp(filter_name, device) == 0;
    return is_named || lists_filter(option_list(arguments, "before"), device) ||
                   lists_filter(option_list(arguments, "after"), device)
               ? device
               : "cpu";
}

lichen_chain *start_job(const Arguments *arguments, const char *filter_name) {
    lichen_error error;
    lichen_options *options =
        read_device_options(arguments, choose_usual_device(arguments, filter_name));
    lichen_chain *chain = lichen_chain_create(options, &error);
    lichen_options_release(options);
    if (chain == NULL) {
        fail("%s", error.message);
    }
    set_limits(chain, arguments);
    add_listed_filters(chain, option_list(arguments, "before"));
    return chain;
}

/* Each time point of a series of volumes is an image of its own. */
static int64_t count_volumes(const Metadata *metadata) {
    return metadata->stack.slices > 1 ? greatest(metadata->stack.frames, 1) : 1;
}

static lichen_image plan_output(lichen_chain *chain, const InputImage *input,
                                const Arguments *arguments) {
    lichen_error error;
    /* With a transfer function, as in the run. */
    lichen_image format = {sizeof format, .transfer = input->image.transfer};
    if (lichen_chain_plan(chain, &input->image, &format, &error) != LICHEN_OK) {
        const lichen_tiling *refused = lichen_chain_tiling(chain);
        bool is_budget =
            refused != NULL && refused->planned_bytes > (uint64_t)share_for_tiles(arguments);
        fail("%s%s", error.message,
             is_budget ? "; raise --memory, of which tiles get 3/4 or more" : "");
    }
    const char *no_data = option_text(arguments, "output-no-data");
    if (no_data != NULL) {
        format.has_no_data = true;
        format.no_data = read_no_data("output-no-data", no_data);
        if (!can_hold(format.type, format.no_data)) {
            fail("--output-no-data is %s, but the result is %s", no_data,
                 lichen_type_name(format.type));
        }
    }
    return format;
}

static Metadata derive_metadata(const InputImage *input, const lichen_image *result,
                                const lichen_tiling *tiling, bool has_model) {
    Metadata metadata = input->metadata;
    bool keeps_bands = result->bands == input->image.bands && result->type == input->image.type;
    scale_metadata(&metadata, tiling);
    metadata.keeps_bands = keeps_bands && input->has_own_bands && !has_model;
    if (metadata.has_alpha) {
        add_note("alpha was treated as any other band; --input-bands %s leaves it out",
                 metadata.is_colour ? "0,1,2" : "0");
    }
    metadata.is_colour &= keeps_bands;
    metadata.has_alpha &= keeps_bands;
    Hyperstack *stack = &metadata.stack;
    *(stack->slices > 1 || stack->frames <= 1 ? &stack->slices : &stack->frames) = result->depth;
    return metadata;
}

static void run_volumes(lichen_chain *chain, InputImage *input, const OutputImage *output,
                        bool shows_progress) {
    Progress progress = {.run_count = count_volumes(&input->metadata)};
    lichen_chain_set_progress(chain, shows_progress ? show_progress : NULL, &progress);
    for (; progress.runs_done < progress.run_count; progress.runs_done++) {
        lichen_error error;
        input->first_slice = progress.runs_done * input->image.depth;
        require(lichen_chain_run(chain, &input->image, &output->image, &error), &error);
        for (size_t i = 0; i < lichen_chain_warning_count(chain); i++) {
            add_note("%s", lichen_chain_warning(chain, i));
        }
    }
}

void finish_job(lichen_chain *chain, const Arguments *arguments, bool has_model) {
    static const char *const compressions[] = {[UNCOMPRESSED] = "none",
                                               [LZW] = "lzw",
                                               [DEFLATE] = "deflate",
                                               [ZSTD] = "zstd",
                                               [PACKBITS] = "packbits"};
    add_listed_filters(chain, option_list(arguments, "after"));
    Compression compression =
        option_choice(arguments, "compression", compressions, COUNT_OF(compressions), UNCOMPRESSED);
    StartWriter *start_writer = choose_writer(output_path(arguments));
    bool is_quiet = has_option(arguments, "quiet");

    ReadOptions reading = {
        .allowance = share_for_files(arguments),
        .largest_piece = greatest(option_bytes(arguments, "memory", USUAL_MEMORY), LARGEST_SHARE)};
    InputImage *input = open_input(input_path(arguments), arguments, reading);
    int64_t volumes = count_volumes(&input->metadata);
    input->image.depth /= volumes;

    lichen_image format = plan_output(chain, input, arguments);
    Metadata metadata = derive_metadata(input, &format, lichen_chain_tiling(chain), has_model);
    lichen_image whole = format;
    whole.depth *= volumes;
    NewFile file = begin_file(output_path(arguments));
    RowWriter *writer = start_writer(&file, &whole, &metadata, compression);
    OutputImage *output = start_output(&format, writer, share_for_files(arguments));
    run_volumes(chain, input, output, !is_quiet && system_has_terminal());

    /* An input may be the file that is replaced. */
    close_input(input);
    lichen_chain_release(chain);
    finish_output(output);
    finish_file(&file);
    note_stale_side_files(file.path);
    show_status("");
    if (is_quiet) {
        drop_notes();
    }
}
