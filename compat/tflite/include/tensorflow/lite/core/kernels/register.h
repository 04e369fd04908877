/* Another name under which programs include what follows. */
#include "tensorflow/lite/kernels/register.h"
