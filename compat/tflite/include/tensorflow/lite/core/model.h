/* Another name under which programs include what follows. */
#include "tensorflow/lite/model.h"
