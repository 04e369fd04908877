/* Another name under which programs include what follows. */
#include "tensorflow/lite/stderr_reporter.h"
