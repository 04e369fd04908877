/* Another name under which programs include what follows. */
#include "tensorflow/lite/c/c_api_experimental.h"
