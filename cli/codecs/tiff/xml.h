/* The attributes of one element, from the XML in a TIFF's description. Nothing is validated. */
#ifndef LICHEN_CLI_CODECS_TIFF_XML_H
#define LICHEN_CLI_CODECS_TIFF_XML_H

/* Where the attributes begin of the first element with that name, under any prefix; or "". */
const char *xml_find_element(const char *text, const char *name);

/* The value, with its numeric references written out in UTF-8; or NULL. */
const char *xml_attribute(const char *attributes, const char *name);

#endif
