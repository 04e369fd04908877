#include "json.h"

#include "text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void write_string(const char *bytes, size_t size) {
    putchar('"');
    for (size_t done = 0; done < size;) {
        const char *start = bytes + done;
        const char *next = start;
        int32_t character = take_character(&next, bytes + size);
        if (character == '"' || character == '\\') {
            printf("\\%c", (char)character);
        } else if (is_printable(character)) {
            fwrite(start, 1, (size_t)(next - start), stdout);
        } else {
            printf("\\u%04x", character == NOT_A_CHARACTER ? 0xFFFDU : (unsigned)character);
        }
        done += (size_t)(next - start);
    }
    putchar('"');
}

static void begin_item(Json *json, const char *key) {
    if (json->depth > 0) {
        printf("%s\n%*s", json->has_items ? "," : "", 2 * json->depth, "");
    }
    if (key != NULL) {
        write_string(key, strlen(key));
        fputs(": ", stdout);
    }
    json->has_items = true;
}

static void begin_container(Json *json, const char *key, char bracket) {
    begin_item(json, key);
    putchar(bracket);
    *json = (Json){.depth = json->depth + 1};
}

static void end_container(Json *json, char bracket) {
    json->depth--;
    if (json->has_items) {
        printf("\n%*s", 2 * json->depth, "");
    }
    printf("%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->has_items = true;
}

void json_begin_object(Json *json, const char *key) {
    begin_container(json, key, '{');
}

void json_end_object(Json *json) {
    end_container(json, '}');
}

void json_begin_array(Json *json, const char *key) {
    begin_container(json, key, '[');
}

void json_end_array(Json *json) {
    end_container(json, ']');
}

void json_bytes(Json *json, const char *key, const char *bytes, size_t size) {
    begin_item(json, key);
    write_string(bytes, size);
}

void json_text(Json *json, const char *key, const char *text) {
    json_bytes(json, key, text, strlen(text));
}

void json_null(Json *json, const char *key) {
    begin_item(json, key);
    fputs("null", stdout);
}

void json_bool(Json *json, const char *key, bool value) {
    begin_item(json, key);
    fputs(value ? "true" : "false", stdout);
}

void json_integer(Json *json, const char *key, int64_t value) {
    begin_item(json, key);
    printf("%" PRId64, value);
}

void json_unsigned(Json *json, const char *key, uint64_t value) {
    begin_item(json, key);
    printf("%" PRIu64, value);
}

void json_real(Json *json, const char *key, double value) {
    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    begin_item(json, key);
    printf("%.17g", value);
}
