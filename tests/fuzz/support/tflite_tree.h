/* A TensorFlow Lite model as a tree that can be changed freely, and written again. */
#ifndef LICHEN_TESTS_FUZZ_TFLITE_TREE_H
#define LICHEN_TESTS_FUZZ_TFLITE_TREE_H

#include "base/attempt.h"
#include "base/file_content.h"

/* The places of the fields that mutations single out. */
enum { MODEL_CODES = 1, MODEL_SUBGRAPHS = 2, MODEL_BUFFERS = 4 };
enum { CODE_OLD_NUMBER = 0, CODE_NUMBER = 3 };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_NODES };
enum { TENSOR_SHAPE, TENSOR_TYPE, TENSOR_BUFFER };
enum { TENSOR_SCALES = 4, TENSOR_SHAPE_SIGNATURE = 7 };
enum { SCALES_VALUES = 2, SCALES_ZERO_POINTS };
enum { NODE_CODE, NODE_INPUTS, NODE_OUTPUTS };
enum { NODE_OPTIONS = 4, NODE_MORE_OPTIONS = 12 };
enum { BUFFER_DATA };

typedef enum PartKind { PART_NUMBER, PART_VECTOR, PART_TABLE, PART_TABLES } PartKind;

/* A table has all of its schema's fields. It is written if it, or anything in it, is given. */
typedef struct Part {
    PartKind kind;
    bool is_given;
    lichen_type type; /* Of a number, or of a vector's elements. */
    int64_t count;    /* Of elements or parts. */
    uint8_t *elements;
    struct Part *parts;
} Part;

/* The tree is in the attempt's arena. Abandons if the file is damaged. */
Part read_tflite_tree(Attempt *attempt, const FileContent *content);

/* Returns the size. Abandons if that would be more than `capacity`. */
size_t write_tflite_tree(Attempt *attempt, const Part *model, uint8_t *bytes, size_t capacity);

Part copy_part(Attempt *attempt, const Part *part);

#endif
