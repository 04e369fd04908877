/* The filter that runs a user's own OpenCL kernel. The kernel takes each window for a whole image,
 * and the middle of what it writes is kept. */
#include "filters/filters.h"

#include "base/integers.h"
#include "base/numerals.h"
#include "filters/opencl/source.h"
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>

enum { LONGEST_SOURCE = 1 << 20, LARGEST_HALO = 1 << 16 };

/* What an argument is given. The first two go by their places, and the rest by their names. */
typedef enum Role {
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_WIDTH,
    ROLE_HEIGHT,
    ROLE_BANDS,
    ROLE_OUTPUT_BANDS,
    ROLE_HALO,
    ROLE_IMAGE_WIDTH,
    ROLE_IMAGE_HEIGHT,
    ROLE_ORIGIN,
    ROLE_PARAMETER
} Role;

static const char *const role_names[ROLE_PARAMETER] = {
    "",      "", "width", "height", "bands", "output_bands", "halo", "image_width", "image_height",
    "origin"};

typedef struct Binding {
    Role role;
    const void *elements; /* Of a parameter, in the declared type. */
    int64_t count;
} Binding;

typedef struct OwnKernel {
    const char *source;
    KernelSignature signature;
    Binding bindings[MOST_USER_ARGUMENTS];
    int64_t launches; /* 1, or else one for each band. */
} OwnKernel;

/* ---- Arguments ------------------------------------------------------------------------------ */

static bool type_holds(lichen_type type, double number) {
    if (type_is_float(type)) {
        return true;
    }
    bool is_signed = lc_type_info(type)->type_class == CLASS_SIGNED;
    double end = ldexp(1, lc_type_info(type)->bits - is_signed);
    return number == floor(number) && number >= (is_signed ? -end : 0) && number < end;
}

static void store(const ImageStage *stage, const Declaration *argument, void *elements,
                  int64_t index, double number) {
    if (!type_holds(argument->type, number)) {
        char text[NUMERAL_CAPACITY + 1] = {0};
        lc_write_numeral(LICHEN_F64, (Number){.real = number}, text);
        lc_stage_refuse(stage, "'%.100s' is declared as %s, which cannot hold %s", argument->name,
                        type_name(argument->type), text);
    }
    lc_store_real(argument->type, elements, index, number);
}

static Role role_of(const char *name) {
    Role role = ROLE_WIDTH;
    while (role < ROLE_PARAMETER && strcmp(name, role_names[role]) != 0) {
        role++;
    }
    return role;
}

static Binding bind_parameter(ImageStage *stage, const Declaration *argument) {
    const Setting *parameter = lc_settings_find(&stage->settings, argument->name, true);
    if (parameter == NULL) {
        lc_stage_refuse(stage, "the kernel's argument '%.100s' needs a parameter of that name",
                        argument->name);
    }
    if (!argument->is_pointer && parameter->count != 1) {
        lc_stage_refuse(stage, "'%.100s' has %" PRId64 " numbers, but the kernel takes one",
                        argument->name, parameter->count);
    }
    int64_t bytes = parameter->count * type_size(argument->type);
    if (bytes > lc_stage_device(stage)->largest_buffer) {
        lc_stage_refuse(stage, "'%.100s' is larger than the device's largest allocation",
                        argument->name);
    }
    void *elements = ALLOCATE(stage->attempt, Number, (size_t)divide_up(bytes, sizeof(Number)));
    for (int64_t i = 0; i < parameter->count; i++) {
        store(stage, argument, elements, i, parameter->numbers[i]);
    }
    stage->plan.fixed_bytes += bytes;
    return (Binding){ROLE_PARAMETER, elements, parameter->count};
}

static Binding bind_by_name(ImageStage *stage, const Declaration *argument) {
    Role role = role_of(argument->name);
    if (role == ROLE_PARAMETER) {
        return bind_parameter(stage, argument);
    }
    bool is_origin = role == ROLE_ORIGIN;
    if (argument->is_pointer != is_origin || type_size(argument->type) < (int64_t)sizeof(int32_t) ||
        (is_origin && argument->type != LICHEN_I32)) {
        lc_stage_refuse(stage, "the kernel must declare '%s' as %s", argument->name,
                        is_origin ? "__global const int *" : "int");
    }
    return (Binding){.role = role};
}

static bool has_argument(const KernelSignature *signature, const char *name) {
    for (int i = ROLE_OUTPUT + 1; i < signature->count; i++) {
        if (strcmp(signature->arguments[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void bind_arguments(ImageStage *stage, OwnKernel *kernel) {
    const KernelSignature *signature = &kernel->signature;
    const Declaration *arguments = signature->arguments;
    if (!arguments[ROLE_INPUT].is_pointer || !arguments[ROLE_OUTPUT].is_pointer) {
        lc_stage_refuse(stage, "the kernel must begin with two pointers: to its input, and then to "
                               "its output");
    }
    for (int i = 0; i < signature->count; i++) {
        kernel->bindings[i] =
            i <= ROLE_OUTPUT ? (Binding){.role = (Role)i} : bind_by_name(stage, &arguments[i]);
    }
    for (const Setting *each = stage->settings.first; each != NULL; each = each->next) {
        if (each->is_parameter && role_of(each->name) != ROLE_PARAMETER) {
            lc_stage_refuse(stage, "lichen sets '%s' itself; give the parameter another name",
                            each->name);
        }
        if (each->is_parameter && !has_argument(signature, each->name)) {
            lc_stage_refuse(stage, "the kernel has no argument for the parameter '%.100s'",
                            each->name);
        }
    }
}

/* ---- Preparing ------------------------------------------------------------------------------ */

static void plan_bands(ImageStage *stage, OwnKernel *kernel) {
    const Setting *asked = lc_stage_setting(stage, "bands");
    bool takes_bands = has_argument(&kernel->signature, role_names[ROLE_BANDS]);
    if (asked != NULL && !takes_bands && stage->input.bands > 1) {
        lc_stage_refuse(stage,
                        "the image has %" PRId64 " bands, so with the setting 'bands' the kernel "
                        "needs the argument 'int bands'",
                        stage->input.bands);
    }
    kernel->launches = takes_bands ? 1 : stage->input.bands;
    stage->plan.bands = asked != NULL ? (int64_t)asked->numbers[0] : stage->input.bands;
    stage->plan.mixes_bands = kernel->launches == 1;
}

static void plan_types(ImageStage *stage, const OwnKernel *kernel) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_U16, LICHEN_F32};
    const Declaration *input = &kernel->signature.arguments[ROLE_INPUT];
    lichen_type given = stage->input.type;
    if (!type_is_float(input->type) &&
        (given == LICHEN_F32 ||
         !type_holds(input->type, (double)lc_highest_number(given).integer))) {
        lc_stage_refuse(stage,
                        "the kernel reads '%.100s' as %s, which cannot hold the image's %s; "
                        "declare it as float",
                        input->name, type_name(input->type), type_name(given));
    }
    StagePlan *plan = &stage->plan;
    lichen_type written = kernel->signature.arguments[ROLE_OUTPUT].type;
    plan->type = written == LICHEN_U8 || written == LICHEN_U16 ? written : LICHEN_F32;
    if (lc_stage_setting(stage, "type") != NULL) {
        plan->type = types[lc_stage_integer(stage, "type")];
    }
    /* Each is converted by way of floats, and the result's bands may have to be joined. */
    double input_bytes =
        (double)(stage->input.bands * max_i64(type_size(input->type), sizeof(float)));
    double output_bytes = (double)(plan->bands * max_i64(type_size(written), sizeof(float)));
    plan->working_bytes = input_bytes + 2 * output_bytes;
    plan->largest_bytes = fmax(input_bytes, output_bytes);
}

static void prepare(ImageStage *stage) {
    const Device *device = lc_stage_device(stage);
    const char *text = lc_stage_setting(stage, "source")->text;
    if (strlen(text) > LONGEST_SOURCE) {
        lc_stage_refuse(stage, "the source has %" PRIu64 " bytes; the limit is %d",
                        (uint64_t)strlen(text), LONGEST_SOURCE);
    }
    if (device->compile_user_source == NULL) {
        lc_abandon(stage->attempt, LICHEN_ERROR_DEVICE,
                   "a kernel needs an OpenCL device, but the filters run on the CPU; choose the "
                   "device 'opencl', or write an expression");
    }
    KernelSource source = lc_read_kernel_source(stage->attempt, text, device->has_double);
    device->compile_user_source(device, stage->attempt, source.text);
    if (source.narrows_doubles) {
        lc_stage_warn(stage, "%s has no double precision, so the kernel's doubles are floats",
                      device->name);
    }
    const Setting *name = lc_stage_setting(stage, "kernel");
    OwnKernel *kernel = ALLOCATE(stage->attempt, OwnKernel, 1);
    kernel->source = source.text;
    kernel->signature = lc_read_kernel_signature(&source, name != NULL ? name->text : NULL);
    bind_arguments(stage, kernel);
    plan_bands(stage, kernel);
    plan_types(stage, kernel);
    lc_stage_set_halo(stage, lc_stage_integer(stage, "halo"));
    stage->plan.state = kernel;
}

/* ---- Building ------------------------------------------------------------------------------- */

static Tensor *launch(const ImageStage *stage, Graph *graph, Tensor *pixels) {
    const OwnKernel *own = stage->plan.state;
    const KernelSignature *signature = &own->signature;
    const int64_t sizes[ROLE_PARAMETER] = {[ROLE_WIDTH] = tensor_dim(pixels, 1),
                                           [ROLE_HEIGHT] = tensor_dim(pixels, 0),
                                           [ROLE_BANDS] = tensor_dim(pixels, 2),
                                           [ROLE_OUTPUT_BANDS] = stage->plan.bands / own->launches,
                                           [ROLE_HALO] = lc_stage_integer(stage, "halo"),
                                           [ROLE_IMAGE_WIDTH] = stage->input.sizes[AXIS_X],
                                           [ROLE_IMAGE_HEIGHT] = stage->input.sizes[AXIS_Y]};
    UserKernel kernel = {own->source, signature->name, .argument_count = signature->count};
    Tensor *inputs[MOST_USER_ARGUMENTS];
    int input_count = 0;
    for (int i = 0; i < signature->count; i++) {
        const Declaration *declared = &signature->arguments[i];
        const Binding *binding = &own->bindings[i];
        UserArgument *argument = &kernel.arguments[i];
        *argument = (UserArgument){.kind = declared->is_pointer ? USER_INPUT : USER_NUMBER,
                                   .size = (int32_t)type_size(declared->type)};
        if (binding->role == ROLE_INPUT) {
            inputs[input_count++] = lc_cast(graph, pixels, declared->type);
        } else if (binding->role == ROLE_OUTPUT) {
            argument->kind = USER_OUTPUT;
        } else if (binding->role == ROLE_ORIGIN) {
            inputs[input_count++] = stage->origin;
        } else if (binding->role != ROLE_PARAMETER) {
            lc_store_real(declared->type, argument->bytes, 0, (double)sizes[binding->role]);
        } else if (declared->is_pointer) {
            Tensor *table =
                lc_constant(graph, declared->type, SHAPE(binding->count), binding->elements);
            table->buffer->is_lasting = true;
            inputs[input_count++] = table;
        } else {
            memcpy(argument->bytes, binding->elements, (size_t)argument->size);
        }
    }
    return lc_user_kernel(graph, &kernel, inputs, input_count,
                          signature->arguments[ROLE_OUTPUT].type,
                          SHAPE(sizes[ROLE_HEIGHT], sizes[ROLE_WIDTH], sizes[ROLE_OUTPUT_BANDS]));
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    const OwnKernel *kernel = stage->plan.state;
    int64_t bands = stage->input.bands / kernel->launches;
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)kernel->launches);
    for (int64_t i = 0; i < kernel->launches; i++) {
        Tensor *written = launch(stage, graph, lc_slice(graph, window, 2, i * bands, bands, 1));
        parts[i] = lc_crop(graph, written, crop);
        if (written->type != stage->plan.type) {
            parts[i] =
                lc_round_to_samples(graph, lc_cast(graph, parts[i], LICHEN_F32), stage->plan.type);
        }
    }
    return lc_concat(graph, parts, (int)kernel->launches, 2);
}

const StageKind lc_opencl_filter = {
    {"opencl", "Runs your own OpenCL kernel",
     SETTINGS(TEXT_SETTING("source", NULL, "the kernel, in OpenCL C"),
              INTEGERS("halo", "0", 1, 0, LARGEST_HALO, "how far from its pixel the kernel reads"),
              TEXT_SETTING("kernel", "", "the kernel's name, if the source has several"),
              CHOICE("type", "", "uint8,uint16,float32",
                     "the type of the result; by default, what the kernel writes"),
              INTEGERS("bands", "", 1, 1, MOST_BANDS,
                       "how many bands the kernel writes; by default, the image's")),
     1},
    prepare,
    .build = build};
