#include "codecs/tiff/xml.h"

#include "allocate.h"
#include "console.h"

#include <expat.h>
#include <string.h>

typedef struct Reading {
    XML_Parser parser;
    const char *text;
    const char *name;
    XmlElement **end_of_list;
    XmlElement *open; /* The latest, until its end tag. */
} Reading;

static bool is_sought(const Reading *reading, const char *name) {
    const char *colon = strchr(name, ':');
    return strcmp(colon != NULL ? colon + 1 : name, reading->name) == 0;
}

static const char *current_markup(const Reading *reading) {
    return reading->text + XML_GetCurrentByteIndex(reading->parser);
}

static void XMLCALL start_element(void *context, const char *name, const char **attributes) {
    Reading *reading = context;
    if (!is_sought(reading, name)) {
        return;
    }
    size_t count = (size_t)XML_GetSpecifiedAttributeCount(reading->parser);
    XmlElement *element = ALLOCATE(XmlElement, 1);
    element->attributes = ALLOCATE(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = copy_text(attributes[i], strlen(attributes[i]));
    }
    element->source = current_markup(reading);
    *reading->end_of_list = element;
    reading->end_of_list = &element->next;
    reading->open = element;
}

static void XMLCALL end_element(void *context, const char *name) {
    Reading *reading = context;
    if (reading->open != NULL && is_sought(reading, name)) {
        const char *end = current_markup(reading) + XML_GetCurrentByteCount(reading->parser);
        reading->open->source_size = (size_t)(end - reading->open->source);
        reading->open = NULL;
    }
}

XmlSearch xml_find_elements(const char *text, const char *encoding, const char *name) {
    XmlSearch search = {0};
    XML_Parser parser = XML_ParserCreate(encoding);
    if (parser == NULL) {
        fail_for_memory();
    }
    Reading reading = {parser, text, name, .end_of_list = &search.first};
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, start_element, end_element);
    if (XML_Parse(parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK) {
        search.fault = format_text("line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(parser),
                                   XML_ErrorString(XML_GetErrorCode(parser)));
    }
    XML_ParserFree(parser);
    return search;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (const char **pair = element->attributes; *pair != NULL; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return NULL;
}
