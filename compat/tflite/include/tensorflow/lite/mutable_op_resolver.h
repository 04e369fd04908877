/* Another name under which programs include what follows. */
#include "tensorflow/lite/op_resolver.h"
