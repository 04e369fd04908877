/* Feeding a session from the files that -i names. */
#ifndef LICHEN_CLI_INPUTS_H
#define LICHEN_CLI_INPUTS_H

#include "dictionary.h"
#include "recipe.h"
#include "signature.h"

#define INPUT_OPTION {"input", 'i', "[NAME=]FILE...", "a .npy, .npz, .pb, PNG or JPEG file"}

typedef struct Input {
    const char *name;
    const lichen_value *value; /* The session holds it. */
    struct Input *next;
} Input;

/* A session and the inputs that it has been given, in order. */
typedef struct Feed {
    const lichen_signature *signature;
    lichen_session *session;
    Input *inputs;
    Input *last_input;
    Dictionary *values;
} Feed;

/* Of a session that create_session made. */
Feed start_feed(const lichen_model *model, lichen_session *session, const Arguments *arguments);

void feed_files(Feed *feed, const Arguments *arguments, const Recipe *recipe);

/* `origin` says in a message where the value came from. */
void feed_value(Feed *feed, const char *name, const lichen_value *value, const char *origin);

/* NULL if that input has not been fed. */
const lichen_value *find_fed(const Feed *feed, const char *name);

#endif
