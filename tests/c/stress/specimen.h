/* Models of each format that use much of the library, and a way to run any model so that its
 * results can be compared bit for bit. test_models.py writes the models, and checks them with their
 * peers. Any thread may use what is declared here. */
#ifndef LICHEN_TESTS_SPECIMEN_H
#define LICHEN_TESTS_SPECIMEN_H

#include "base/compiler.h"
#include "lichen.h"

#define STRESS_MODELS TESTS_FOLDER "/c/stress/models/"
#define DL4J_FIXTURES TESTS_FOLDER "/dl4j/fixtures/1.0.0-M2.1/"

typedef struct Specimen {
    const char *path;
    const char *external_data; /* The name of a file in STRESS_MODELS that it needs, or NULL. */
    lichen_option option;      /* One to turn on, or 0. */
} Specimen;

enum { SPECIMEN_COUNT = 5 };
extern const Specimen specimens[SPECIMEN_COUNT];

/* For three threads, and the same random numbers each time. */
lichen_options *options_for(const Specimen *specimen, lichen_error *error);
lichen_model *open_specimen(const Specimen *specimen, lichen_error *error);

enum { MOST_INPUTS = 8 };

typedef struct Inputs {
    lichen_value *values[MOST_INPUTS];
} Inputs;

/* Every open dimension gets `size`, but for the batch of a stream, which cannot change. Only small
 * tensors are made; other inputs are left unset. */
Inputs make_inputs(const Specimen *specimen, const lichen_model *model, int64_t size);
void release_inputs(Inputs *inputs);

lichen_status feed(lichen_session *session, const lichen_model *model, const Inputs *inputs,
                   lichen_error *error);

/* Hashes of shapes and elements. */
uint64_t digest_value(const lichen_value *value);
uint64_t digest_outputs(const lichen_session *session);

/* A session's first runs, and what they give when nothing disturbs them. Sizes both repeat and
 * change, and a model's state goes from each turn to the next. */
enum { TURNS = 4 };

typedef struct Script {
    Inputs inputs[TURNS];
    uint64_t digests[TURNS];
} Script;

/* False if the model does not open or run. The script must be released either way. */
bool rehearse(Script *script, const Specimen *specimen, lichen_error *error);
void release_script(Script *script);

#endif
