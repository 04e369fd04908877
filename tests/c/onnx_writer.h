/* Writes small ONNX models, for tests of the public interface. */
#ifndef LICHEN_TESTS_ONNX_WRITER_H
#define LICHEN_TESTS_ONNX_WRITER_H

#include "base/shape.h"

/* A protobuf message. Start it as zeros. */
typedef struct Message {
    uint8_t bytes[16384];
    size_t size;
} Message;

/* Lists of names are words between spaces. */
void add_node(Message *graph, const char *op, const char *inputs, const char *outputs);
void add_if(Message *graph, const char *condition, const char *outputs, const Message *then_graph,
            const Message *else_graph);

/* A size of -1 is left open. */
void add_input(Message *graph, const char *name, lichen_type type, Shape shape);
void add_outputs(Message *graph, const char *names);

void add_weights(Message *graph, const char *name, lichen_type type, Shape shape, const void *data);
void add_external_weights(Message *graph, const char *name, Shape shape, const char *location);

Message model_of(const Message *graph);

#endif
