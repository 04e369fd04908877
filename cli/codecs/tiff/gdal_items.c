#include "codecs/tiff/gdal_items.h"

#include "allocate.h"
#include "codecs/tiff/xml.h"
#include "console.h"

#include <string.h>

static bool still_applies(const XmlElement *item, bool keeps_bands) {
    static const struct {
        const char *attribute;
        const char *start;
    } stale[] = {{"name", "STATISTICS_"},
                 {"name", "OVR_RESAMPLING"},
                 {"name", "NODATA_VALUES"},
                 {"domain", "IMAGE_STRUCTURE"}};
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        const char *value = xml_attribute(item, stale[i].attribute);
        if (value != NULL && strncmp(value, stale[i].start, strlen(stale[i].start)) == 0) {
            return false;
        }
    }
    return keeps_bands || xml_attribute(item, "sample") == NULL;
}

const char *describe_for_gdal(const Metadata *metadata) {
    if (metadata->gdal_items == NULL) {
        return NULL;
    }
    /* GDAL stores whatever bytes it is given. They are only copied, and Latin-1 admits them all. */
    XmlSearch items = xml_find_elements(metadata->gdal_items, "ISO-8859-1", "Item");
    if (items.fault != NULL) {
        add_note("GDAL's metadata is damaged (%s), and the rest of it was left out", items.fault);
    }
    size_t capacity = 0;
    for (const XmlElement *item = items.first; item != NULL; item = item->next) {
        capacity += item->source_size;
    }
    char *kept = ALLOCATE(char, capacity + 1);
    size_t size = 0;
    for (const XmlElement *item = items.first; item != NULL; item = item->next) {
        if (still_applies(item, metadata->keeps_bands)) {
            memcpy(kept + size, item->source, item->source_size);
            size += item->source_size;
        }
    }
    return size > 0 ? format_text("<GDALMetadata>%s</GDALMetadata>", kept) : NULL;
}
