#include "tflite/tflite.h"

#include "tflite/model.h"

bool lc_tflite_recognize(const FileContent *content) {
    return lc_flat_has_identifier(content, "TFL3");
}

void lc_tflite_import(Import *import) {
    import->description->format = "tflite";
    LiteModel *model = lc_lite_read_model(import);
    lc_lite_resolve_operators(import, model);
    lc_lite_compile(import, model);
}
