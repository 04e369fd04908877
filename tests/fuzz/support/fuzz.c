#define _DEFAULT_SOURCE
#include "fuzz.h"

#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "base/heap.h"

enum { RATION_BYTES = 64 << 20, PATIENCE_MICROSECONDS = 200000 };

static size_t ration_left;
static lichen_session *volatile running;

void report_finding(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("finding: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void check_error(const lichen_error *error) {
    static bool has_locale;
    has_locale = has_locale || setlocale(LC_CTYPE, "C.UTF-8") != NULL;
    if (error->code <= LICHEN_OK || error->code > LICHEN_ERROR_DEVICE || error->message[0] == 0) {
        report_finding("a failure has the code %d and the message '%s'", error->code,
                       error->message);
    }
    for (const char *letter = error->message; *letter != 0; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == 0x7F) {
            report_finding("a message has a control character: %s", error->message);
        }
    }
    if (mbstowcs(NULL, error->message, 0) == (size_t)-1) {
        report_finding("a message is not UTF-8: %s", error->message);
    }
}

static void read_bytes(const void *bytes, size_t size) {
    static volatile uint8_t sum;
    if (size > 0) {
        sum = (uint8_t)(sum + (memchr(bytes, 0xA5, size) != NULL) +
                        ((const uint8_t *)bytes)[size - 1]);
    }
}

void read_value(const lichen_value *value) {
    size_t count = lichen_value_count(value);
    lichen_type type = lichen_value_type(value);
    if (lichen_value_kind(value) != LICHEN_TENSOR) {
        for (size_t i = 0; i < count; i++) {
            read_value(lichen_value_item(value, i));
        }
    } else if (type == LICHEN_STRING) {
        const lichen_string *strings = lichen_value_data(value);
        for (size_t i = 0; i < count; i++) {
            read_bytes(strings[i].bytes, strings[i].size);
        }
    } else {
        read_bytes(lichen_value_data(value), count * lichen_type_size(type));
    }
}

static bool take_from_ration(size_t size) {
    if (size > ration_left) {
        return false;
    }
    ration_left -= size;
    return true;
}

void ration_memory(void) {
    ration_left = RATION_BYTES;
    lc_heap_gate = take_from_ration;
}

static void stop_running(int signal_number) {
    (void)signal_number;
    lichen_session_set_stopped(running, 1); /* NOLINT(bugprone-signal-handler,cert-*) */
}

/* It counts processor time, so a busy machine changes nothing. */
void stop_when_slow(lichen_session *session) {
    running = session;
    signal(SIGVTALRM, stop_running);
    struct itimerval timer = {.it_value.tv_usec = session == NULL ? 0 : PATIENCE_MICROSECONDS};
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

Dice dice_for(const uint8_t *bytes, size_t size) {
    Dice dice = {size};
    for (size_t i = 0; i < size; i++) {
        dice.state = dice.state * 31 + bytes[i];
    }
    return dice;
}

uint32_t roll(Dice *dice, uint32_t limit) {
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((dice->state >> 32) * limit >> 32);
}
