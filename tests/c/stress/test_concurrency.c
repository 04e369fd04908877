/* All that the interface lets threads do at once gives the results of one thread alone. These are
 * also the work that ThreadSanitizer watches. */
#define _POSIX_C_SOURCE 200809L
#include "harness.h"
#include "lichen_image.h"
#include "os/atomic.h"
#include "specimen.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { PLAYERS = 6, ROUNDS = 4, CANCELLATIONS = 60 };

/* What the players share. */
static struct {
    const Specimen *specimen;
    Script script;
    lichen_options *options;
    lichen_model *model;
    pthread_barrier_t start;
    Atomic cancellations;
    Atomic mailbox; /* The address of a value that waits for another thread, or 0. */
} stage;

typedef struct Player {
    pthread_t thread;
    void (*play)(struct Player *player);
    lichen_session *session;
    lichen_error error;
    char complaint[sizeof(lichen_error)];
} Player;

static Player players[PLAYERS];
static lichen_error error;

/* Only the main thread may check, so a player keeps its first complaint for that. */
static bool expect(Player *player, bool holds, const char *complaint) {
    if (!holds && player->complaint[0] == '\0') {
        snprintf(player->complaint, sizeof player->complaint, "%s", complaint);
    }
    return holds;
}

static void *enter_player(void *argument) {
    Player *player = argument;
    pthread_barrier_wait(&stage.start);
    player->play(player);
    return NULL;
}

static void start_players(void (*play)(Player *)) {
    pthread_barrier_init(&stage.start, NULL, PLAYERS);
    for (Player *player = players; player < players + PLAYERS; player++) {
        player->play = play;
        CHECK(pthread_create(&player->thread, NULL, enter_player, player) == 0);
    }
}

static void await_players(void) {
    for (Player *player = players; player < players + PLAYERS; player++) {
        pthread_join(player->thread, NULL);
        CHECKF(player->complaint[0] == '\0', "%s: %s", stage.specimen->path, player->complaint);
        lichen_session_release(player->session);
        *player = (Player){0};
    }
    pthread_barrier_destroy(&stage.start);
}

/* Each round has a model of its own, whose weights are yet to be packed. */
static void play_each_specimen(void (*play_round)(void)) {
    for (size_t i = 0; i < SPECIMEN_COUNT; i++) {
        stage.specimen = &specimens[i];
        bool is_ready =
            CHECKF(rehearse(&stage.script, stage.specimen, &error), "%s", error.message);
        for (int round = 0; round < ROUNDS && is_ready; round++) {
            play_round();
        }
        release_script(&stage.script);
    }
}

/* A cancelled run is made again, and must have left the state as it was. */
static void run_script(Player *player, lichen_session *session, const lichen_model *model) {
    lichen_session_reset_state(session);
    for (size_t turn = 0; turn < TURNS; turn++) {
        lichen_status status = feed(session, model, &stage.script.inputs[turn], &player->error);
        if (status == LICHEN_OK) {
            while ((status = lichen_session_run(session, &player->error)) ==
                   LICHEN_ERROR_CANCELLED) {
                atomic_add(&stage.cancellations, 1);
            }
        }
        expect(player, status == LICHEN_OK, player->error.message);
        expect(player, digest_outputs(session) == stage.script.digests[turn], "a result differs");
    }
}

/* ---- Sessions ------------------------------------------------------------------------------- */

/* Leaves an output for another thread, and ends the one that was left before. */
static void swap_in_mailbox(Player *player, const lichen_value *output) {
    int64_t mine = (intptr_t)lichen_value_retain(output);
    int64_t theirs = atomic_get(&stage.mailbox);
    while (!atomic_replace(&stage.mailbox, theirs, mine)) {
        theirs = atomic_get(&stage.mailbox);
    }
    lichen_value *found = (lichen_value *)(intptr_t)theirs;
    expect(player, found == NULL || digest_value(found) == digest_value(output),
           "a retained output was written over");
    lichen_value_release(found);
}

static void use_own_session(Player *player) {
    lichen_session *session = lichen_session_create(stage.model, &player->error);
    lichen_session_set_profiling(session, player == players);
    for (int repeat = 0; repeat < 3; repeat++) {
        run_script(player, session, stage.model);
        swap_in_mailbox(player, lichen_session_output(session, 0));
        expect(player, lichen_model_measure(stage.model, LICHEN_MODEL_HELD_BYTES) > 0, "no bytes");
    }
    lichen_session_release(session);
}

static void share_a_model(void) {
    stage.model = open_specimen(stage.specimen, &error);
    start_players(use_own_session);
    await_players();
    lichen_model_release(stage.model);
    lichen_value_release((lichen_value *)(intptr_t)atomic_get(&stage.mailbox));
    atomic_set(&stage.mailbox, 0);
}

static void sessions_share_a_model_and_their_values(void) {
    play_each_specimen(share_a_model);
}

/* Leaves the model to its sessions, so that whichever ends last ends it too. */
static void open_for_players(void) {
    stage.model = open_specimen(stage.specimen, &error);
    for (Player *player = players; player < players + PLAYERS; player++) {
        player->session = lichen_session_create(stage.model, &error);
    }
    lichen_model_release(stage.model);
}

static void run_and_leave(Player *player) {
    run_script(player, player->session, stage.model);
    lichen_session_release(player->session);
    player->session = NULL;
}

static void outlive_a_model(void) {
    open_for_players();
    start_players(run_and_leave);
    await_players();
}

static void any_thread_may_end_a_model(void) {
    play_each_specimen(outlive_a_model);
}

static void run_until_cancelled_enough(Player *player) {
    do {
        run_script(player, player->session, stage.model);
    } while (atomic_get(&stage.cancellations) < CANCELLATIONS && player->complaint[0] == '\0');
    atomic_set(&stage.cancellations, CANCELLATIONS);
}

static void cancel_runs(void) {
    open_for_players();
    atomic_set(&stage.cancellations, 0);
    start_players(run_until_cancelled_enough);
    while (atomic_get(&stage.cancellations) < CANCELLATIONS) {
        lichen_session *stopped = players[random_below(PLAYERS)].session;
        lichen_session_cancel(players[random_below(PLAYERS)].session);
        lichen_session_set_stopped(stopped, random_below(8) == 0);
        sched_yield();
        lichen_session_set_stopped(stopped, 0);
    }
    await_players();
}

static void another_thread_cancels_runs(void) {
    play_each_specimen(cancel_runs);
}

/* ---- Models --------------------------------------------------------------------------------- */

/* The pool's workers start and stop as the first model comes and the last one goes. */
static void open_run_and_close(Player *player) {
    for (int repeat = 0; repeat < 2; repeat++) {
        lichen_model *model =
            lichen_model_open(stage.specimen->path, stage.options, &player->error);
        if (expect(player, model != NULL, player->error.message)) {
            lichen_session *session = lichen_session_create(model, &player->error);
            run_script(player, session, model);
            lichen_session_release(session);
        }
        lichen_model_release(model);
    }
}

static void share_options(void) {
    stage.options = options_for(stage.specimen, &error);
    start_players(open_run_and_close);
    await_players();
    lichen_options_release(stage.options);
}

static void models_open_and_close_while_others_run(void) {
    play_each_specimen(share_options);
}

/* ---- Chains --------------------------------------------------------------------------------- */

enum { WIDTH = 300, HEIGHT = 200 };

static uint8_t scene[HEIGHT][WIDTH];
static float filtered_alone[HEIGHT][WIDTH];
static float filtered_at_once[PLAYERS][HEIGHT][WIDTH];

static bool filter_scene(void *pixels, lichen_error *failure) {
    static const char *const filters[] = {"median", "sobel", "normalize"};
    lichen_image input = {sizeof input, LICHEN_U8, WIDTH, HEIGHT, .pixels = scene};
    lichen_image output = {sizeof output, LICHEN_F32, WIDTH, HEIGHT, .pixels = pixels};
    lichen_chain *chain = lichen_chain_create(stage.options, failure);
    bool is_ready = lichen_chain_set(chain, LICHEN_CHAIN_TILE_HEIGHT, 120, failure) == LICHEN_OK;
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        is_ready = is_ready && lichen_chain_add_filter(chain, filters[i], failure) != NULL;
    }
    bool has_run = is_ready && lichen_chain_add_model(chain, stage.model, failure) != NULL &&
                   lichen_chain_run(chain, &input, &output, failure) == LICHEN_OK;
    lichen_chain_release(chain);
    return has_run;
}

static void use_own_chain(Player *player) {
    void *pixels = filtered_at_once[player - players];
    expect(player, filter_scene(pixels, &player->error), player->error.message);
}

static void chains_share_a_model(void) {
    static const Specimen network = {.path = STRESS_MODELS "filter.onnx"};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        scene[i / WIDTH][i % WIDTH] = (uint8_t)random_below(256);
    }
    stage.specimen = &network;
    stage.options = options_for(&network, &error);
    stage.model = open_specimen(&network, &error);
    start_players(use_own_chain);
    await_players();
    CHECKF(filter_scene(filtered_alone, &error), "%s", error.message);
    for (int i = 0; i < PLAYERS; i++) {
        const void *found = filtered_at_once[i];
        CHECK(memcmp(found, (const void *)filtered_alone, sizeof filtered_alone) == 0);
    }
    lichen_model_release(stage.model);
    lichen_options_release(stage.options);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(sessions_share_a_model_and_their_values),
        TEST(any_thread_may_end_a_model),
        TEST(another_thread_cancels_runs),
        TEST(models_open_and_close_while_others_run),
        TEST(chains_share_a_model),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
