#ifndef LICHEN_TFLITE_VERSION_H
#define LICHEN_TFLITE_VERSION_H

/* The release of TensorFlow Lite whose interface these headers follow. */
#define TFLITE_VERSION_STRING "2.19.0"
#define TFLITE_SCHEMA_VERSION 3

#endif
