/* Another name under which programs include what follows. */
#include "tensorflow/lite/delegates/gpu/delegate.h"
