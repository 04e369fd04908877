/* ONNX's SequenceProto, MapProto and OptionalProto, in which its test data keeps containers. */
#ifndef LICHEN_TENSOR_FILE_CONTAINERS_H
#define LICHEN_TENSOR_FILE_CONTAINERS_H

#include "base/attempt.h"
#include "base/file_content.h"

/* Reads the message of a kind of container. The value is the caller's, and the name is in the
 * attempt's arena. */
lichen_value *lc_container_read(Attempt *attempt, const FileContent *content, lichen_kind kind,
                                const char **name);

#endif
