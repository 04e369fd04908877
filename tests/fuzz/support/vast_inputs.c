#include "vast_inputs.h"

#include "base/shape.h"

enum { PLANS = 3, USUAL_RANK = 4 };

/* Every axis of the size `replaced` gets the size `vast`, so that inputs that agreed still do. */
typedef struct Stretch {
    int64_t replaced;
    int64_t vast;
    int64_t open_sizes[MAX_RANK];
} Stretch;

static int64_t draw_vast_size(Dice *dice) {
    static const int powers[] = {16, 20, 22, 24, 30, 31, 31, 32, 36, 40, 42, 44};
    return (INT64_C(1) << powers[roll(dice, COUNT_OF(powers))]) - roll(dice, 2);
}

static Stretch draw_stretch(Dice *dice, const lichen_model *model) {
    Stretch stretch = {.replaced = LICHEN_UNKNOWN, .vast = draw_vast_size(dice)};
    const lichen_value_info *input =
        lichen_model_input(model, roll(dice, (uint32_t)lichen_model_input_count(model)));
    if (input != NULL && input->rank > 0 && input->saved_shape != NULL) {
        stretch.replaced = input->saved_shape[roll(dice, (uint32_t)input->rank)];
    }
    for (int axis = 0; axis < MAX_RANK; axis++) {
        stretch.open_sizes[axis] = roll(dice, 3) == 0 ? draw_vast_size(dice) : roll(dice, 9);
    }
    return stretch;
}

static void declare(lichen_session *session, const lichen_value_info *input,
                    const Stretch *stretch) {
    int64_t shape[MAX_RANK];
    int32_t rank = input->rank == LICHEN_UNKNOWN ? USUAL_RANK : input->rank;
    for (int32_t axis = 0; axis < rank && rank <= MAX_RANK; axis++) {
        int64_t size = input->dimensions != NULL ? input->dimensions[axis].size : LICHEN_UNKNOWN;
        /* A mask lacks its sequence's features, so the last axes are the ones to match. */
        int64_t open_size = stretch->open_sizes[axis == 0 ? 0 : rank - axis];
        shape[axis] = size < 0 ? open_size : size == stretch->replaced ? stretch->vast : size;
    }
    lichen_error error;
    if (rank <= MAX_RANK && lichen_session_set_input(session, input->name, input->type, shape, rank,
                                                     NULL, &error) != LICHEN_OK) {
        check_error(&error);
    }
}

void plan_for_vast_inputs(const uint8_t *bytes, size_t size) {
    Dice dice = dice_for(bytes, size);
    ration_memory();
    lichen_model *model = lichen_model_open_memory(bytes, size, LICHEN_BORROW, NULL, NULL);
    lichen_session *session = lichen_session_create(model, NULL);
    stop_when_slow(session);
    for (int turn = 0; turn < PLANS && session != NULL; turn++) {
        Stretch stretch = draw_stretch(&dice, model);
        for (size_t i = 0; i < lichen_model_input_count(model); i++) {
            declare(session, lichen_model_input(model, i), &stretch);
        }
        lichen_error error;
        if (lichen_session_prepare(session, &error) != LICHEN_OK) {
            check_error(&error);
        }
    }
    stop_when_slow(NULL);
    lichen_session_release(session);
    lichen_model_release(model);
}
