#include "runtime/model.h"

#include "runtime/custom.h"
#include "runtime/memory_limit.h"

lichen_model *lc_model_create(lichen_error *error) {
    lichen_model *model = lc_heap_allocate_zeroed(NULL, sizeof *model);
    Allowance *allowance = model != NULL ? lc_allowance_create(lc_default_memory_limit()) : NULL;
    if (allowance == NULL) {
        lc_heap_free(model);
        lc_fail_memory(error, sizeof *model);
        return NULL;
    }
    model->heap.allowance = allowance;
    atomic_set(&model->references, 1);
    model->arena.heap = &model->heap;
    model->files.heap = &model->heap;
    lc_weights_init(&model->weights, &model->heap);
    lc_pool_retain();
    return model;
}

void lc_model_retain(lichen_model *model) {
    atomic_add(&model->references, 1);
}

void lc_model_release(lichen_model *model) {
    if (model == NULL || atomic_add(&model->references, -1) > 1) {
        return;
    }
    if (model->device != NULL && model->device->release != NULL) {
        model->device->release((Device *)model->device);
    }
    lc_pool_release();
    lc_custom_release(model->operators);
    lc_weights_release(&model->weights);
    lc_files_release(&model->files);
    lc_arena_release(&model->arena);
    lc_allowance_release(model->heap.allowance);
    lc_heap_free(model);
}

uint64_t lc_model_draw_seed(lichen_model *model) {
    uint64_t seed =
        model->seed != 0 ? (uint64_t)model->seed : hash_word(lc_os_nanoseconds(), (uintptr_t)model);
    return hash_word(hash_word(0, seed), (uint64_t)atomic_add(&model->seeds_drawn, 1));
}
