/* Stands in for src/dl4j/ in a build without it. */
#include "dl4j/dl4j.h"

#include "base/zip.h"

bool lc_dl4j_recognize(const FileContent *content) {
    return lc_zip_recognize(content);
}

void lc_dl4j_import(Import *import) {
    lc_abandon(import->attempt, LICHEN_ERROR_UNSUPPORTED,
               "it is a zip archive, as Deeplearning4j's models are, but lichen was built without "
               "that format (LICHEN_WITH_DL4J)");
}
