/* Makes what the library asks of the system fail, one call after another, and finds what it leaks.
 *
 *     static void opens(void) {
 *         lichen_model *model = lichen_model_open(path, NULL, &error);
 *         if (model == NULL) {
 *             recover_from(&error);
 *         }
 *         lichen_model_release(model);
 *     }
 *
 *     CHECK(sweep_faults(FAULT_ALLOCATION, opens) > 0); */
#ifndef LICHEN_TESTS_FAULTS_H
#define LICHEN_TESTS_FAULTS_H

#include "base/compiler.h"
#include "lichen.h"

typedef enum Fault {
    FAULT_ALLOCATION, /* Of a block from the library's heap. */
    /* The others, and leaks, are seen only in a native Linux build: see wrapped_calls.c. */
    FAULT_ARENA,         /* Of each piece of an arena, as if its block were full. */
    FAULT_SYSTEM_MEMORY, /* Of malloc, or of mapping zeros. */
    FAULT_THREAD,
    FAULT_FILE,        /* Opening, describing, reading or mapping one. */
    FAULT_INTERRUPTION /* A signal interrupts opening or reading a file. */
} Fault;

/* Runs a trial undisturbed, and then for each N with its Nth such call failing: once, and from then
 * on. It must release all that it takes. Returns how many calls there were to fail. */
int64_t sweep_faults(Fault kind, void (*trial)(void));

/* For a trial that met an error: checks that a fault caused it and that it says so, and lets all
 * the trial's further calls succeed. */
void recover_from(const lichen_error *error);

/* Outside a sweep: how many allocations there have been since they were first watched. */
void watch_allocations(void);
int64_t allocations_seen(void);

/* Makes all allocations fail, until they are watched again. */
void refuse_allocations(void);

/* ---- Between faults.c and wrapped_calls.c --------------------------------------------------- */

/* Counts a call, and says whether it is to fail. */
bool is_doomed(Fault kind);

/* The second checks that all that was taken since the first has been given back. */
void open_ledger(void);
void close_ledger(void);

#endif
