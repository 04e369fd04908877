/* lichen: run trained models anywhere, with nothing but the C runtime.
 *
 *     lichen_error error;
 *     lichen_model *model = lichen_model_open("resnet50.onnx", NULL, &error);
 *     lichen_session *session = lichen_session_create(model, &error);
 *     lichen_session_set_input(session, "input", LICHEN_F32, shape, 4, pixels, &error);
 *     lichen_session_run(session, &error);
 *     const float *scores = lichen_value_data(lichen_session_output(session, 0));
 *
 * Rules that hold throughout:
 *
 * - A function that can fail takes a lichen_error last, which may be NULL. It returns NULL or a
 *   status other than LICHEN_OK, and only then writes the error.
 * - A const pointer that the library returns is borrowed; its function says for how long. Any other
 *   pointer to a handle is the caller's to release. Releasing NULL does nothing.
 * - A query with a NULL handle or an index out of range returns NULL or 0.
 * - Structs that the library returns by pointer may gain fields at their end. Structs that the
 *   caller fills begin with their own size, for the same reason.
 * - Text and paths are UTF-8 on every system.
 * - The library never aborts, exits or prints, and leaves the floating-point mode, the locale and
 *   signals as they were. */
#ifndef LICHEN_H
#define LICHEN_H

#include <stddef.h>
#include <stdint.h>

#if defined(LICHEN_STATIC)
#define LICHEN_API
#elif defined(_WIN32) && defined(LICHEN_BUILDING)
#define LICHEN_API __declspec(dllexport)
#elif defined(_WIN32)
#define LICHEN_API __declspec(dllimport)
#elif defined(__GNUC__)
#define LICHEN_API __attribute__((visibility("default")))
#else
#define LICHEN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The library ---------------------------------------------------------------------------- */

#define LICHEN_VERSION "0.1.0"

/* The version of the library that is loaded, which may be newer than LICHEN_VERSION. */
LICHEN_API const char *lichen_version(void);

/* The instruction set that models opened now would use: "plain", "sse2", "avx2", "avx2-vnni",
 * "avx512", "avx512-vnni", "neon" or "neon-dot". The environment variable LICHEN_ISA, set to one of
 * these names, caps the choice. */
LICHEN_API const char *lichen_cpu_instruction_set(void);

/* ---- Errors --------------------------------------------------------------------------------- */

typedef int32_t lichen_status;
enum {
    LICHEN_OK = 0,
    LICHEN_ERROR_ARGUMENT = 1,    /* The call itself is wrong, as with a NULL handle. */
    LICHEN_ERROR_FILE = 2,        /* A file is missing or cannot be read. */
    LICHEN_ERROR_FORMAT = 3,      /* A file is damaged, invalid, or of another kind. */
    LICHEN_ERROR_UNSUPPORTED = 4, /* A valid model needs something that lichen lacks. */
    LICHEN_ERROR_INPUT = 5,       /* An input's name, type, shape or content does not fit. */
    LICHEN_ERROR_MEMORY = 6,
    LICHEN_ERROR_LIMIT = 7, /* A documented limit was passed; the message names it. */
    LICHEN_ERROR_CANCELLED = 8,
    LICHEN_ERROR_DEVICE = 9 /* An OpenCL device is missing, or has failed. */
};

/* The caller owns this, so reporting an error needs no memory and no thread-local storage. */
typedef struct lichen_error {
    lichen_status code;
    char message[1020]; /* One line of valid UTF-8 without control characters. */
} lichen_error;

/* ---- Element types -------------------------------------------------------------------------- */

/* The numbers are ONNX's. A bool, and each type narrower than a byte, takes one byte an element,
 * with the value in the low bits. */
typedef int32_t lichen_type;
enum {
    LICHEN_TYPE_UNKNOWN = 0,
    LICHEN_F32 = 1,
    LICHEN_U8 = 2,
    LICHEN_I8 = 3,
    LICHEN_U16 = 4,
    LICHEN_I16 = 5,
    LICHEN_I32 = 6,
    LICHEN_I64 = 7,
    LICHEN_STRING = 8, /* Each element is a lichen_string. */
    LICHEN_BOOL = 9,
    LICHEN_F16 = 10,
    LICHEN_F64 = 11,
    LICHEN_U32 = 12,
    LICHEN_U64 = 13,
    LICHEN_COMPLEX64 = 14,
    LICHEN_COMPLEX128 = 15,
    LICHEN_BF16 = 16,
    LICHEN_F8_E4M3FN = 17,
    LICHEN_F8_E4M3FNUZ = 18,
    LICHEN_F8_E5M2 = 19,
    LICHEN_F8_E5M2FNUZ = 20,
    LICHEN_U4 = 21,
    LICHEN_I4 = 22,
    LICHEN_F4_E2M1 = 23,
    LICHEN_F8_E8M0 = 24,
    LICHEN_U2 = 25,
    LICHEN_I2 = 26,
    LICHEN_F6_E2M3 = 27,
    LICHEN_F6_E3M2 = 28
};

/* Any bytes, with no terminator. */
typedef struct lichen_string {
    const char *bytes;
    size_t size;
} lichen_string;

/* The name that NumPy and ml_dtypes use, such as "float32"; "unknown" for any other number. */
LICHEN_API const char *lichen_type_name(lichen_type type);

/* The bytes in one element, or 0 for a number that is no type. */
LICHEN_API size_t lichen_type_size(lichen_type type);

/* ---- Values --------------------------------------------------------------------------------- */

/* A reference-counted tensor or container. It depends on no model or session, and may be read,
 * retained and released from any thread. */
typedef struct lichen_value lichen_value;

typedef int32_t lichen_kind;
enum {
    LICHEN_KIND_UNKNOWN = 0,
    LICHEN_TENSOR = 1,   /* Dense, in row-major order. */
    LICHEN_SEQUENCE = 2, /* Any number of items. */
    LICHEN_MAP = 3,      /* Two items: 1-D tensors of its keys and of its values. */
    LICHEN_OPTIONAL = 4  /* One item, or none. */
};

/* Makes a tensor that holds a copy of `data`, strings' bytes included, or zeros if `data` is NULL.
 * A scalar has rank 0. */
LICHEN_API lichen_value *lichen_value_create(lichen_type type, const int64_t *shape, int32_t rank,
                                             const void *data, lichen_error *error);

/* Makes a tensor that borrows `data`, which must outlive it and be aligned for its type. */
LICHEN_API lichen_value *lichen_value_wrap(lichen_type type, const int64_t *shape, int32_t rank,
                                           const void *data, lichen_error *error);

/* Makes a sequence, map or optional, which retains its items. */
LICHEN_API lichen_value *lichen_value_create_container(lichen_kind kind,
                                                       const lichen_value *const *items,
                                                       size_t count, lichen_error *error);

/* Makes a copy of a tensor of bools, integers or floats in another of those types. Floats round to
 * the nearest, and become integers by truncation; integers that do not fit wrap. */
LICHEN_API lichen_value *lichen_value_convert(const lichen_value *value, lichen_type type,
                                              lichen_error *error);

/* Turns a borrowed value into one that the caller owns, without a copy. */
LICHEN_API lichen_value *lichen_value_retain(const lichen_value *value);
LICHEN_API void lichen_value_release(lichen_value *value);

LICHEN_API lichen_kind lichen_value_kind(const lichen_value *value);

/* A tensor's element type, rank, shape and elements, valid as long as the value. */
LICHEN_API lichen_type lichen_value_type(const lichen_value *value);
LICHEN_API int32_t lichen_value_rank(const lichen_value *value);
LICHEN_API const int64_t *lichen_value_shape(const lichen_value *value);
LICHEN_API const void *lichen_value_data(const lichen_value *value);

/* A tensor's elements for writing. NULL if they are borrowed or strings, or if anyone else holds
 * the value. */
LICHEN_API void *lichen_value_writable_data(lichen_value *value);

/* The number of elements in a tensor, or of items in a container. */
LICHEN_API size_t lichen_value_count(const lichen_value *value);

/* A container's item, valid as long as the container. */
LICHEN_API const lichen_value *lichen_value_item(const lichen_value *value, size_t index);

/* ---- Descriptions of values ----------------------------------------------------------------- */

enum { LICHEN_UNKNOWN = -1 };

typedef struct lichen_dimension {
    int64_t size;     /* Or LICHEN_UNKNOWN. */
    const char *name; /* Of an unknown size, such as "batch"; or NULL. */
} lichen_dimension;

typedef struct lichen_value_info {
    const char *name;
    lichen_kind kind;
    lichen_type type; /* Of a tensor's elements, or of a map's keys. */
    int32_t rank;     /* Or LICHEN_UNKNOWN. */
    const lichen_dimension *dimensions;
    const struct lichen_value_info *item; /* What a container holds (a map: its values), or NULL. */
    /* A quantised element stands for (element - zero_point) * scale. Otherwise both are 0. */
    double scale;
    int64_t zero_point;
    /* Another name that it answers to, or NULL: the tensor's own, where a signature renames it. */
    const char *alias;
    /* If not NULL, the sizes that the model was saved with, even those that it leaves unknown. Such
     * an input is resizable, as TensorFlow Lite's are: it takes any sizes that its operators do. */
    const int64_t *saved_shape;
} lichen_value_info;

/* ---- Devices -------------------------------------------------------------------------------- */

/* No text is NULL. What does not apply to a device is empty, or 0. */
typedef struct lichen_device_info {
    const char *name; /* As LICHEN_OPTION_DEVICE takes it: "cpu" or "opencl:N". */
    /* "discrete-gpu", "integrated-gpu", "cpu", "accelerator", or "software" for a simulator or a
     * renderer that poses as a GPU. "auto" takes only the first two. */
    const char *kind;
    const char *product;
    const char *vendor;
    const char *driver;          /* Its name and version. */
    const char *version;         /* Of OpenCL, in the driver's words. */
    const char *instruction_set; /* The CPU's, as lichen_cpu_instruction_set gives it. */
    int32_t threads;             /* How many the CPU uses by default. */
    int32_t has_double;          /* Whether it computes in float64, which no OpenCL kernel needs. */
    int32_t has_half;            /* Likewise, float16. */
    uint64_t compute_units;
    uint64_t megahertz;
    uint64_t memory_bytes;
    uint64_t largest_allocation; /* In bytes. */
    uint64_t local_bytes;        /* The memory that a work-group shares. */
    uint64_t largest_group;      /* The most work-items in a group. */
} lichen_device_info;

/* The CPU, and then the usable OpenCL devices from the best down. Listing them starts their
 * drivers, which a child that is forked afterwards cannot use. Finding none is not a failure. */
typedef struct lichen_devices lichen_devices;

LICHEN_API lichen_devices *lichen_devices_list(lichen_error *error);
LICHEN_API void lichen_devices_release(lichen_devices *devices);

/* What these return is valid as long as the list. */
LICHEN_API size_t lichen_devices_count(const lichen_devices *devices);
LICHEN_API const lichen_device_info *lichen_devices_get(const lichen_devices *devices,
                                                        size_t index);

/* Why there is no OpenCL device and what to install, or NULL if there is one. */
LICHEN_API const char *lichen_devices_note(const lichen_devices *devices);

/* Runs a small built-in graph on a device, named as for LICHEN_OPTION_DEVICE, and compares the
 * results with the reference kernels'. It fails with LICHEN_ERROR_DEVICE if they are off.
 * `worst_error` may be NULL. It gets the largest difference, as a fraction of the largest result of
 * its stage, or NaN if the graph did not run. */
LICHEN_API lichen_status lichen_selftest(const char *device, double *worst_error,
                                         lichen_error *error);

/* ---- Options -------------------------------------------------------------------------------- */

/* How to open a model. Opening takes what it needs, so the options may then be released. */
typedef struct lichen_options lichen_options;

LICHEN_API lichen_options *lichen_options_create(lichen_error *error);
LICHEN_API void lichen_options_release(lichen_options *options);

typedef int32_t lichen_option;
enum {
    /* How many threads a run may use, the caller's included. Results do not depend on it.
     * The default, 0, takes LICHEN_THREADS from the environment or else the processors that the
     * affinity mask and the cgroup quota allow. */
    LICHEN_OPTION_THREADS = 1,
    /* 1 (the default) maps files into memory, and 0 reads them. Use 0 where a file may be
     * overwritten while it is open: touching a truncated mapping raises SIGBUS. */
    LICHEN_OPTION_MAP_FILES = 2,
    /* 1 (the default) fuses operators, and 0 runs them one by one. */
    LICHEN_OPTION_REWRITES = 3,
    /* 1 opens a model even if it has unsupported operators, to list them or to run the part that
     * does without them. The default is 0. */
    LICHEN_OPTION_ALLOW_UNSUPPORTED = 4,
    /* Makes random operators repeatable: the nth session of a model then draws the same numbers in
     * every process. The default, 0, differs each time. An operator's own seed comes first. */
    LICHEN_OPTION_SEED = 5,
    /* 1 (the default) lets 3x3 convolutions use Winograd's method, which is up to three times as
     * fast. 0 keeps their weights a quarter of the size, rounds a little less, and keeps an
     * infinity or NaN from spreading past its own windows, or its own group of channels. */
    LICHEN_OPTION_WINOGRAD = 6,
    /* 1 applies the normaliser that a Deeplearning4j file holds to the inputs, and takes its
     * statistics of the labels, if it has any, back out of the outputs. A model without one then
     * fails to open. The default is 0. */
    LICHEN_OPTION_NORMALIZE = 7,
    /* 1 makes a Deeplearning4j network's recurrent layers go on from where the session's last run
     * left them, as rnnTimeStep does. With 0, the default, each run starts from zeros. */
    LICHEN_OPTION_STREAM = 8,
    /* Text: the release of Deeplearning4j that saved the file, such as "1.0.0-beta7". Some layouts
     * changed between releases that the file does not tell apart; a warning then asks for this. */
    LICHEN_OPTION_DL4J_VERSION = 9,
    /* Text: "cpu" (the default), "opencl" for the best OpenCL device, "opencl:N" for the one of
     * that number, or "auto", which takes a GPU, and the CPU if there is none or it fails. */
    LICHEN_OPTION_DEVICE = 10,
    /* 1 has the CPU take over from "opencl" or "opencl:N" too, if that is missing or fails. With 0,
     * the default, that is a LICHEN_ERROR_DEVICE. */
    LICHEN_OPTION_DEVICE_FALLBACK = 11,
    /* The most bytes that a model and its sessions may allocate together. The default, 0, is 7/8 of
     * the memory that the machine has, or that the process's cgroup or job allows. */
    LICHEN_OPTION_MEMORY_LIMIT = 12,
    /* The most bytes that a model's compressed or sparse parts may inflate to. 0 is the default,
     * which docs/limits.md states, as it does the next one's. */
    LICHEN_OPTION_INFLATION_LIMIT = 13,
    /* The most nodes, names and attributes that a model's functions or calls may expand to. */
    LICHEN_OPTION_EXPANSION_LIMIT = 14
};

LICHEN_API lichen_status lichen_options_set(lichen_options *options, lichen_option option,
                                            int64_t value, lichen_error *error);

/* The same for an option that is text, which is copied. NULL restores the default. */
LICHEN_API lichen_status lichen_options_set_text(lichen_options *options, lichen_option option,
                                                 const char *text, lichen_error *error);

typedef int32_t lichen_ownership;
enum {
    LICHEN_COPY = 0,  /* The bytes are needed only until the model has been opened. */
    LICHEN_BORROW = 1 /* The bytes stay valid and unchanged until the model and its sessions end. */
};

/* Supplies the content of a file that the model refers to by `name`, such as "model.onnx.data". */
LICHEN_API lichen_status lichen_options_add_external_data(lichen_options *options, const char *name,
                                                          const void *bytes, size_t size,
                                                          lichen_ownership ownership,
                                                          lichen_error *error);

/* ---- Custom operators ----------------------------------------------------------------------- */

/* One call of a custom operator's shape function or kernel, for one node. It and all that it gives
 * are valid until that function returns. */
typedef struct lichen_call lichen_call;

/* It runs on the thread that called the library, and on several at once if sessions do. It must
 * return, and not throw or jump. To fail the run, it returns a status other than LICHEN_OK and
 * writes `error->message`; `error` is never NULL. */
typedef lichen_status (*lichen_operator_function)(void *user_data, lichen_call *call,
                                                  lichen_error *error);

typedef struct lichen_operator {
    size_t struct_size; /* sizeof(lichen_operator) */
    const char *domain; /* NULL, "" or "ai.onnx" overrides a standard operator. */
    const char *name;
    /* Declares the outputs from the attributes and the inputs' types and shapes, when a session
     * plans. It is NULL if the inputs' elements decide: the kernel then declares them itself, which
     * costs an allocation on each run. */
    lichen_operator_function shape;
    /* Writes the outputs, on each run that needs an element of one, even if its inputs are
     * constants. */
    lichen_operator_function kernel;
    void *user_data;
    /* Optional. Called once, when the options and all models opened with them have ended. */
    void (*release)(void *user_data);
    /* Optional, for a Deeplearning4j layer: declares from the attributes how many parameters it
     * has, when the model is opened. Without it, the layer gets those that no other has. */
    lichen_operator_function count_parameters;
} lichen_operator;

/* Copies the definition and its names. It serves every version of the operator, and comes before
 * lichen's own, a model's function and any added earlier. On failure, `release` is not called. */
LICHEN_API lichen_status lichen_options_add_operator(lichen_options *options,
                                                     const lichen_operator *definition,
                                                     lichen_error *error);

/* A tensor that a call lends. */
typedef struct lichen_view {
    const char *name; /* An attribute's; empty for an input or output. */
    lichen_type type;
    int32_t rank;
    const int64_t *shape;
    size_t count;
    const void *data; /* Row-major and aligned. A shape function gets only an attribute's. */
} lichen_view;

LICHEN_API const char *lichen_call_node_name(const lichen_call *call);

/* The version that the model asks for: in ONNX, the opset of the operator's domain. */
LICHEN_API int64_t lichen_call_version(const lichen_call *call);

/* Every attribute is a tensor. ONNX's single values have rank 0 and its lists rank 1, as
 * LICHEN_F32, LICHEN_I64 or LICHEN_STRING. So do a Deeplearning4j layer's fields, whose reals are
 * LICHEN_F64. A name that the node lacks gives NULL. */
LICHEN_API size_t lichen_call_attribute_count(const lichen_call *call);
LICHEN_API const lichen_view *lichen_call_attribute(const lichen_call *call, size_t index);
LICHEN_API const lichen_view *lichen_call_find_attribute(const lichen_call *call, const char *name);

/* An input is NULL where the node leaves it out, and an output until it is declared. */
LICHEN_API size_t lichen_call_input_count(const lichen_call *call);
LICHEN_API const lichen_view *lichen_call_input(const lichen_call *call, size_t index);
LICHEN_API size_t lichen_call_output_count(const lichen_call *call);
LICHEN_API const lichen_view *lichen_call_output(const lichen_call *call, size_t index);

/* Gives an output its type and shape. Declaring it again only checks that they are the same, and
 * declaring one past the node's count does nothing. */
LICHEN_API lichen_status lichen_call_declare_output(lichen_call *call, size_t index,
                                                    lichen_type type, const int64_t *shape,
                                                    int32_t rank, lichen_error *error);

/* For a kernel: the elements of a declared output, all to be written. NULL for strings. */
LICHEN_API void *lichen_call_output_data(lichen_call *call, size_t index);

/* For a kernel: copies bytes into one element of a string output. Those not set are empty. */
LICHEN_API lichen_status lichen_call_set_string(lichen_call *call, size_t index, size_t element,
                                                const char *bytes, size_t size,
                                                lichen_error *error);

/* A shape function reserves working memory, which the kernel then gets without an allocation. It is
 * aligned for any type, and keeps nothing from one call to the next. */
LICHEN_API lichen_status lichen_call_reserve_scratch(lichen_call *call, size_t size,
                                                     lichen_error *error);
LICHEN_API void *lichen_call_scratch(lichen_call *call);

/* For the function that counts parameters. */
LICHEN_API lichen_status lichen_call_declare_parameter_count(lichen_call *call, int64_t count,
                                                             lichen_error *error);

/* 1 once the run has been cancelled. A kernel may then return LICHEN_OK with its work undone. */
LICHEN_API int32_t lichen_call_is_cancelled(const lichen_call *call);

/* ---- Models --------------------------------------------------------------------------------- */

/* A model is constant, and any number of threads and sessions may share it and its weights.
 * What its functions return is valid as long as the model. */
typedef struct lichen_model lichen_model;

/* Opens a model, recognising its format from the content. `options` may be NULL. */
LICHEN_API lichen_model *lichen_model_open(const char *path, const lichen_options *options,
                                           lichen_error *error);
LICHEN_API lichen_model *lichen_model_open_memory(const void *bytes, size_t size,
                                                  lichen_ownership ownership,
                                                  const lichen_options *options,
                                                  lichen_error *error);

/* Gives up the caller's handle. The model lives on until its last session is released. */
LICHEN_API void lichen_model_release(lichen_model *model);

/* The file format: "onnx", "tflite" or "dl4j". */
LICHEN_API const char *lichen_model_format(const lichen_model *model);

/* The inputs that a run needs, and the outputs, as the model declares them. */
LICHEN_API size_t lichen_model_input_count(const lichen_model *model);
LICHEN_API const lichen_value_info *lichen_model_input(const lichen_model *model, size_t index);
LICHEN_API size_t lichen_model_output_count(const lichen_model *model);
LICHEN_API const lichen_value_info *lichen_model_output(const lichen_model *model, size_t index);

/* The inputs that have a stored default, which a run may set but need not. */
LICHEN_API size_t lichen_model_default_input_count(const lichen_model *model);
LICHEN_API const lichen_value_info *lichen_model_default_input(const lichen_model *model,
                                                               size_t index);

/* One of the named ways to run a TensorFlow Lite model. They share its weights and its state. The
 * functions above describe the one that a session starts with, which is the first if it is named.
 */
typedef struct lichen_signature {
    const char *name;
    size_t input_count;
    const lichen_value_info *const *inputs;
    size_t output_count;
    const lichen_value_info *const *outputs;
} lichen_signature;

LICHEN_API size_t lichen_model_signature_count(const lichen_model *model);
LICHEN_API const lichen_signature *lichen_model_signature(const lichen_model *model, size_t index);

typedef struct lichen_metadata {
    const char *key;
    const char *value;
    /* 1 for the author's own entries. 0 for the format's fields; of ONNX's, those that are present
     * among "ir_version", "opset" (as "ai.onnx=20, com.microsoft=1"), "producer_name",
     * "producer_version", "domain", "model_version", "description", "graph_name" and
     * "graph_description". */
    int32_t custom;
} lichen_metadata;

LICHEN_API size_t lichen_model_metadata_count(const lichen_model *model);
LICHEN_API const lichen_metadata *lichen_model_metadata(const lichen_model *model, size_t index);

typedef struct lichen_operator_use {
    const char *domain; /* Empty for the format's standard operators. */
    const char *name;
    uint64_t count;
    int32_t supported;
} lichen_operator_use;

/* The kinds of operator in the model, sorted by domain and name. */
LICHEN_API size_t lichen_model_operator_count(const lichen_model *model);
LICHEN_API const lichen_operator_use *lichen_model_operator(const lichen_model *model,
                                                            size_t index);

/* What was odd about the model but did not stop it from opening. */
LICHEN_API size_t lichen_model_warning_count(const lichen_model *model);
LICHEN_API const char *lichen_model_warning(const lichen_model *model, size_t index);

typedef int32_t lichen_model_figure;
enum {
    LICHEN_MODEL_FILE_BYTES = 1,   /* The size of the model and its external data. */
    LICHEN_MODEL_PARAMETERS = 2,   /* The number of elements in its stored tensors. */
    LICHEN_MODEL_HELD_BYTES = 3,   /* Allocated now. Grows as first runs pack the weights. */
    LICHEN_MODEL_MAPPED_BYTES = 4, /* Mapped from files, which the system can page out. */
    LICHEN_MODEL_THREADS = 5,      /* The threads that a run may use. */
    /* The tensors that a session carries from one run to the next; 0 for a stateless model. */
    LICHEN_MODEL_VARIABLES = 6
};

LICHEN_API uint64_t lichen_model_measure(const lichen_model *model, lichen_model_figure figure);

/* ---- Sessions ------------------------------------------------------------------------------- */

/* A session runs a model, for one caller at a time. It holds the working memory, and plans for the
 * input shapes that it saw last: a run with such shapes allocates nothing. It also holds the
 * model's state, which only a run that succeeds changes. A failed call leaves the session usable.
 */
typedef struct lichen_session lichen_session;

LICHEN_API lichen_session *lichen_session_create(lichen_model *model, lichen_error *error);
LICHEN_API void lichen_session_release(lichen_session *session);

/* Makes the session run the named signature, or the one that it started with if `name` is NULL.
 * Each signature keeps its own inputs, selected outputs, bound buffers and plans. */
LICHEN_API lichen_status lichen_session_select_signature(lichen_session *session, const char *name,
                                                         lichen_error *error);

/* Puts the model's state back to what it was before the session's first run. */
LICHEN_API void lichen_session_reset_state(lichen_session *session);

/* Sets an input without copying it, until it is set again. `data` is row-major, aligned for its
 * type, and must be valid during each run; it may change between runs. `data` may be NULL for
 * lichen_session_prepare, and `name` for a model with one input. */
LICHEN_API lichen_status lichen_session_set_input(lichen_session *session, const char *name,
                                                  lichen_type type, const int64_t *shape,
                                                  int32_t rank, const void *data,
                                                  lichen_error *error);

/* Sets an input to a value, which the session retains. It may be an output of the last run, as
 * recurrent state is. */
LICHEN_API lichen_status lichen_session_set_input_value(lichen_session *session, const char *name,
                                                        const lichen_value *value,
                                                        lichen_error *error);

/* Forgets every input. */
LICHEN_API void lichen_session_clear_inputs(lichen_session *session);

/* Makes the session's outputs the named values, in this order, and skips the work and the inputs
 * that they do not need. A name may be that of an intermediate value. A count of 0 restores the
 * model's outputs. A change drops the plans and the bound buffers. */
LICHEN_API lichen_status lichen_session_select_outputs(lichen_session *session,
                                                       const char *const *names, size_t count,
                                                       lichen_error *error);

/* Makes runs write a numeric output into `buffer`, or stops that if `buffer` is NULL. The buffer is
 * aligned for the output's type and overlaps no input. A run whose output is larger than
 * `capacity` bytes fails. */
LICHEN_API lichen_status lichen_session_bind_output(lichen_session *session, size_t index,
                                                    void *buffer, size_t capacity,
                                                    lichen_error *error);

/* Plans for the inputs' types and shapes without reading their data, as far as they decide. It is
 * optional: a run plans what is missing. */
LICHEN_API lichen_status lichen_session_prepare(lichen_session *session, lichen_error *error);

LICHEN_API lichen_status lichen_session_run(lichen_session *session, lichen_error *error);

/* Makes the run in progress, if there is one, return LICHEN_ERROR_CANCELLED soon. Only this and the
 * next may be called while another thread uses the session, and from a signal handler. */
LICHEN_API void lichen_session_cancel(lichen_session *session);

/* 1 cancels the run in progress and every later one, until 0 is set. Unlike lichen_session_cancel,
 * it cannot miss a run that is only about to begin. */
LICHEN_API void lichen_session_set_stopped(lichen_session *session, int32_t stopped);

LICHEN_API size_t lichen_session_output_count(const lichen_session *session);

/* An output's name and, after a prepare or a run, its type and shape. The rank is LICHEN_UNKNOWN
 * where only the data decides it. Valid until the next prepare, run or selection. */
LICHEN_API const lichen_value_info *lichen_session_output_info(const lichen_session *session,
                                                               size_t index);

/* An output of the last run, or NULL if that failed. Valid until the next prepare, run or
 * selection, unless retained: later runs then leave it untouched. */
LICHEN_API const lichen_value *lichen_session_output(const lichen_session *session, size_t index);

/* Hands an output over to the caller, who can then write to it. The session no longer has it, and
 * its next run allocates another. */
LICHEN_API lichen_value *lichen_session_take_output(lichen_session *session, size_t index);

/* The bytes allocated for plans, working memory and outputs, apart from the model's. */
LICHEN_API uint64_t lichen_session_held_bytes(const lichen_session *session);

/* The device that the session runs on now: "cpu" or "opencl:N". Valid as long as the session. */
LICHEN_API const char *lichen_session_device(const lichen_session *session);

/* Why the CPU has taken over from another device, or else NULL. Valid as long as the session. */
LICHEN_API const char *lichen_session_device_note(const lichen_session *session);

/* ---- Profiles ------------------------------------------------------------------------------- */

typedef struct lichen_step {
    const char *name;   /* The model's name for the first operator that the step covers. */
    const char *kernel; /* Such as "conv_gemm" or "map". */
    const char *device; /* "cpu" or "opencl:N". */
    const char *detail; /* Shapes, for people to read. */
    uint64_t calls;     /* More than one in a loop. */
    double seconds;     /* Over all calls. */
    double flops;       /* Over all calls; a multiply-add counts as two. */
    const char *reason; /* Why it is on the CPU though the session has an OpenCL device, or NULL. */
} lichen_step;

/* Turning it on drops the plans, so the next run plans again. */
LICHEN_API void lichen_session_set_profiling(lichen_session *session, int32_t enabled);

/* The steps of the last run, if it was profiled, in order. Valid until the next run. */
LICHEN_API size_t lichen_session_step_count(const lichen_session *session);
LICHEN_API const lichen_step *lichen_session_step(const lichen_session *session, size_t index);

/* ---- Tensor files --------------------------------------------------------------------------- */

/* The tensors in a NumPy .npy or .npz file or an ONNX TensorProto, recognised from the content.
 * They are copies, and need neither the file nor its bytes. Unicode strings become UTF-8. Pickled
 * and structured arrays are refused, as is an archive that inflates to more than 16 GiB. */
typedef struct lichen_tensor_file lichen_tensor_file;

LICHEN_API lichen_tensor_file *lichen_tensor_file_open(const char *path, lichen_error *error);
LICHEN_API lichen_tensor_file *lichen_tensor_file_open_memory(const void *bytes, size_t size,
                                                              lichen_error *error);

/* The same for a value of a known kind. A container is ONNX's SequenceProto, MapProto or
 * OptionalProto, which the content does not tell apart. A map's integer keys become LICHEN_I64. */
LICHEN_API lichen_tensor_file *lichen_tensor_file_open_as(const char *path, lichen_kind kind,
                                                          lichen_error *error);
LICHEN_API lichen_tensor_file *lichen_tensor_file_open_memory_as(const void *bytes, size_t size,
                                                                 lichen_kind kind,
                                                                 lichen_error *error);

LICHEN_API void lichen_tensor_file_release(lichen_tensor_file *file);
LICHEN_API size_t lichen_tensor_file_count(const lichen_tensor_file *file);

/* A tensor's name, empty if it has none, and its value. Valid as long as the file's handle. */
LICHEN_API const char *lichen_tensor_file_name(const lichen_tensor_file *file, size_t index);
LICHEN_API const lichen_value *lichen_tensor_file_value(const lichen_tensor_file *file,
                                                        size_t index);

/* ---- Pictures ------------------------------------------------------------------------------- */

/* The channels of a pixel, in the order that they have in memory. */
typedef int32_t lichen_channels;
enum {
    LICHEN_CHANNELS_AUTO = 0,
    LICHEN_GREY = 1,
    LICHEN_RGB = 2,
    LICHEN_BGR = 3,
    LICHEN_RGBA = 4,
    LICHEN_BGRA = 5 /* Also Java's ARGB integers, on a little-endian machine. */
};

typedef struct lichen_picture {
    size_t struct_size; /* sizeof(lichen_picture) */
    const void *pixels; /* The top left pixel. */
    int64_t width;      /* Each side has 1 to 2^24 pixels. */
    int64_t height;
    int64_t row_bytes; /* From one row to the next below, perhaps negative; 0 if they adjoin. */
    lichen_type type;  /* LICHEN_U8 or LICHEN_U16. */
    lichen_channels channels;
} lichen_picture;

typedef int32_t lichen_layout;
enum { LICHEN_LAYOUT_AUTO = 0, LICHEN_NCHW = 1, LICHEN_NHWC = 2 };

typedef int32_t lichen_fit;
enum {
    LICHEN_FIT_STRETCH = 0, /* Resizes each side by itself. */
    LICHEN_FIT_CROP = 1     /* Keeps the aspect ratio, and crops the centre. */
};

typedef int32_t lichen_resampling;
enum {
    LICHEN_BILINEAR = 0, /* These three resize as Pillow does, the first two with antialiasing. */
    LICHEN_BICUBIC = 1,
    LICHEN_NEAREST = 2,
    LICHEN_OPENCV_BILINEAR = 3 /* As cv::resize does by default, without antialiasing. */
};

/* Whose rules convert the channels, and settle what the input and the recipe leave open. */
typedef int32_t lichen_convention;
enum {
    LICHEN_AS_PILLOW = 0,
    /* NativeImageLoader's: OpenCV's grey, opaque alpha, BGR for three channels, and channels first
     * in a flattened picture, which is square unless the picture itself fits. */
    LICHEN_AS_DL4J = 1
};

/* How a picture becomes a tensor. Fill it with lichen_picture_recipe_init, then change fields.
 * Each element is (sample * scale - mean) / deviation, with samples running from 0 to 255 at any
 * depth; an integer tensor gets it rounded, and must have the range for it. Channels are converted
 * first, and then resized.
 *
 * For a quantised input that number is the real value, and is then quantised. But if the scale,
 * mean and deviation are left alone, quantised uint8 gets the samples, and int8 those less 128. */
typedef struct lichen_picture_recipe {
    size_t struct_size;
    int64_t width; /* Of the tensor. 0 takes the input's; failing that, the default below. */
    int64_t height;
    int64_t default_width; /* 0 keeps the picture's proportions; with both 0, its size. */
    int64_t default_height;
    double crop_fraction; /* How much of the resized short side LICHEN_FIT_CROP keeps. */
    lichen_fit fit;
    lichen_resampling resampling;
    lichen_channels channels; /* LICHEN_CHANNELS_AUTO: as the input asks; failing that, RGB. */
    lichen_layout layout;     /* LICHEN_LAYOUT_AUTO: as the input asks; failing that, NCHW. */
    double scale;   /* 0: 1/255 for floats, 1 for integers, but 257 from uint16 to uint16. */
    double mean[4]; /* For each channel, in the tensor's order. */
    double deviation[4];
    lichen_convention convention;
} lichen_picture_recipe;

/* Fills `recipe`, which has `struct_size` bytes, from a preset. NULL stretches and scales to 0..1.
 * "imagenet" crops the central 87.5%, to 224x224 by default, and applies ImageNet's statistics in
 * RGB order. "dl4j" does what DL4J's NativeImageLoader and ImagePreProcessingScaler do: it
 * stretches with LICHEN_OPENCV_BILINEAR, follows LICHEN_AS_DL4J and scales to 0..1. */
LICHEN_API lichen_status lichen_picture_recipe_init(lichen_picture_recipe *recipe,
                                                    size_t struct_size, const char *preset,
                                                    lichen_error *error);

/* Fills in the size, channels, layout, scale and mean that lichen_picture_to_tensor would use, for
 * a caller who wants to know them. It does not read the pixels. */
LICHEN_API lichen_status lichen_picture_recipe_resolve(lichen_picture_recipe *recipe,
                                                       const lichen_picture *picture,
                                                       const lichen_value_info *input,
                                                       lichen_error *error);

/* Makes a batch of one picture. `input` describes the model input that it is for, and settles the
 * element type, the rank and what the recipe leaves open; NULL means 4-D float32. Three axes are
 * the layout without its batch. Two are a grey picture or, as in [batch, 784], a flattened one
 * whose size the recipe gives. */
LICHEN_API lichen_value *lichen_picture_to_tensor(const lichen_picture *picture,
                                                  const lichen_picture_recipe *recipe,
                                                  const lichen_value_info *input,
                                                  lichen_error *error);

#ifdef __cplusplus
}
#endif

#endif
