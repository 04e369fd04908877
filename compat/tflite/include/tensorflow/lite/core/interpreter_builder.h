/* Another name under which programs include what follows. */
#include "tensorflow/lite/interpreter_builder.h"
