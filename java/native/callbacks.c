#include "callbacks.h"

#include <string.h>

enum { READ, WRITE, REPORT, COMPUTE };
enum { LONGEST_QUESTION = 20 };

typedef struct Question {
    jlong numbers[LONGEST_QUESTION];
    jsize count;
} Question;

static void add_number(Question *question, int64_t number) {
    question->numbers[question->count++] = number;
}

static void add_pixels(Question *question, const lichen_region *region, const void *pixels) {
    add_number(question, region->x);
    add_number(question, region->y);
    add_number(question, region->z);
    add_number(question, region->width);
    add_number(question, region->height);
    add_number(question, region->depth);
    add_number(question, (intptr_t)pixels);
}

lichen_status begin_callbacks(Callbacks *callbacks, const Request *request, lichen_error *error) {
    JNIEnv *java = request->java;
    jclass predicate = (*java)->FindClass(java, "java/util/function/Predicate");
    if (predicate != NULL && (*java)->GetJavaVM(java, &callbacks->machine) == JNI_OK) {
        callbacks->test = (*java)->GetMethodID(java, predicate, "test", "(Ljava/lang/Object;)Z");
    }
    if (!(*java)->ExceptionCheck(java)) {
        callbacks->predicate = (*java)->NewGlobalRef(java, request->callbacks);
    }
    if (callbacks->predicate == NULL) {
        return fail(error, LICHEN_ERROR_MEMORY, "Java has no memory for the chain's callbacks");
    }
    return LICHEN_OK;
}

void end_callbacks(Callbacks *callbacks, const Request *request) {
    (*request->java)->DeleteGlobalRef(request->java, callbacks->predicate);
    callbacks->predicate = NULL;
}

static bool ask_on(JNIEnv *java, const Callbacks *callbacks, const Question *question) {
    bool has_agreed = false;
    jlongArray numbers = (*java)->NewLongArray(java, question->count);
    if (numbers != NULL) {
        (*java)->SetLongArrayRegion(java, numbers, 0, question->count, question->numbers);
        has_agreed =
            (*java)->CallBooleanMethod(java, callbacks->predicate, callbacks->test, numbers);
        (*java)->DeleteLocalRef(java, numbers);
    }
    /* The predicate catches all that it can, so this is a full heap or stack. */
    if ((*java)->ExceptionCheck(java)) {
        (*java)->ExceptionClear(java);
        return false;
    }
    return has_agreed;
}

/* A thread of the library's pool joins the JVM only for the question: it may end at any time. */
static bool ask(const Callbacks *callbacks, const Question *question) {
    JavaVM *machine = callbacks->machine;
    JNIEnv *java;
    if ((*machine)->GetEnv(machine, (void **)&java, JNI_VERSION_1_6) == JNI_OK) {
        return ask_on(java, callbacks, question);
    }
    JavaVMAttachArgs thread = {JNI_VERSION_1_6, (char *)"lichen worker", NULL};
    if ((*machine)->AttachCurrentThreadAsDaemon(machine, (void *)&java, &thread) != JNI_OK) {
        return false;
    }
    bool has_agreed = ask_on(java, callbacks, question);
    (*machine)->DetachCurrentThread(machine);
    return has_agreed;
}

/* Where Java's own code has thrown, the caller gets that exception in place of this message. */
static lichen_status demand(const Callbacks *callbacks, const Question *question,
                            lichen_error *error) {
    if (!ask(callbacks, question)) {
        return fail(error, LICHEN_ERROR_MEMORY, "Java has no memory or stack for a callback");
    }
    return LICHEN_OK;
}

lichen_status read_from_java(void *user_data, const lichen_region *region, void *pixels,
                             lichen_error *error) {
    Question question = {{READ}, 1};
    add_pixels(&question, region, pixels);
    return demand(user_data, &question, error);
}

lichen_status write_to_java(void *user_data, const lichen_region *region, void *pixels,
                            lichen_error *error) {
    Question question = {{WRITE}, 1};
    add_pixels(&question, region, pixels);
    return demand(user_data, &question, error);
}

int32_t report_to_java(void *user_data, double fraction) {
    Question question = {{REPORT}, 2};
    memcpy(&question.numbers[1], &fraction, sizeof fraction);
    return !ask(user_data, &question);
}

lichen_status compute_in_java(void *user_data, const lichen_tile *tile, lichen_error *error) {
    const JavaFunction *function = user_data;
    Question question = {{COMPUTE, function->stage}, 2};
    add_number(&question, tile->input_type);
    add_number(&question, tile->input_bands);
    add_pixels(&question, &tile->input_region, tile->input);
    add_number(&question, tile->output_type);
    add_number(&question, tile->output_bands);
    add_pixels(&question, &tile->output_region, tile->output);
    return demand(function->callbacks, &question, error);
}
