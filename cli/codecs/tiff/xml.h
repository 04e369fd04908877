/* The elements of one name, from the XML in a TIFF's tags. Expat reads it. */
#ifndef LICHEN_CLI_CODECS_TIFF_XML_H
#define LICHEN_CLI_CODECS_TIFF_XML_H

#include <stddef.h>

typedef struct XmlElement {
    const char **attributes; /* Names and values in turn, and then NULL. */
    const char *source;      /* Where it stands in the text, from its start tag to its end tag. */
    size_t source_size;
    struct XmlElement *next;
} XmlElement;

typedef struct XmlSearch {
    XmlElement *first;
    const char *fault; /* Why the text is not XML, or NULL. The elements before that are listed. */
} XmlSearch;

/* The name may have any prefix. `encoding` is NULL, or replaces the one that the text declares. */
XmlSearch xml_find_elements(const char *text, const char *encoding, const char *name);

/* NULL if there is none. */
const char *xml_attribute(const XmlElement *element, const char *name);

#endif
