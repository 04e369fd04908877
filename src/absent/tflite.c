/* Stands in for src/tflite/ in a build without it. */
#include "tflite/tflite.h"

#include "base/flatbuffer.h"

bool lc_tflite_recognize(const FileContent *content) {
    return lc_flat_has_identifier(content, "TFL3");
}

void lc_tflite_import(Import *import) {
    lc_abandon(import->attempt, LICHEN_ERROR_UNSUPPORTED,
               "it is a TensorFlow Lite model, but lichen was built without that format "
               "(LICHEN_WITH_TFLITE)");
}
