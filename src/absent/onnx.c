/* Stands in for src/onnx/ in a build without it. */
#include "onnx/onnx.h"

#include "onnx/model.h"

#define LEFT_OUT "lichen was built without ONNX (LICHEN_WITH_ONNX)"

/* ONNX has no magic number, and is tried last. */
bool lc_onnx_recognize(const FileContent *content) {
    return content->size > 0;
}

void lc_onnx_import(Import *import) {
    lc_abandon(import->attempt, LICHEN_ERROR_UNSUPPORTED,
               "it is no TensorFlow Lite or Deeplearning4j model, and " LEFT_OUT);
}

static NORETURN void refuse_tensor_file(Attempt *attempt) {
    lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "it is read as an ONNX value, but " LEFT_OUT);
}

StoredTensor lc_onnx_read_tensor_file(Attempt *attempt, const FileContent *content,
                                      const char **name) {
    (void)content;
    (void)name;
    refuse_tensor_file(attempt);
}

OnnxTensor *lc_onnx_read_tensor(Import *import, ProtoReader reader) {
    (void)import;
    refuse_tensor_file(reader.attempt);
}

void lc_onnx_read_integers(const ProtoReader *field, IntegerList *integers) {
    (void)integers;
    refuse_tensor_file(field->attempt);
}
