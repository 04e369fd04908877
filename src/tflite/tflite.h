/* The importer of TensorFlow Lite models. */
#ifndef LICHEN_TFLITE_TFLITE_H
#define LICHEN_TFLITE_TFLITE_H

#include "runtime/import.h"

bool lc_tflite_recognize(const FileContent *content);
void lc_tflite_import(Import *import);

#endif
