/* Another name under which programs include what follows. */
#include "tensorflow/lite/c/common.h"
