/* Where each system keeps OpenCL, and how its user gets it. */
#include "os/os.h"

#if defined(_WIN32)

const char *const lc_os_opencl_libraries[] = {"OpenCL.dll", NULL};
const char lc_os_opencl_advice[] = "install the graphics driver from the GPU's maker";

#elif defined(__APPLE__)

const char *const lc_os_opencl_libraries[] = {"/System/Library/Frameworks/OpenCL.framework/OpenCL",
                                              NULL};
const char lc_os_opencl_advice[] =
    "OpenCL is a part of macOS, but iOS and most virtual machines have no device for it";

#elif defined(__ANDROID__)

const char *const lc_os_opencl_libraries[] = {"libOpenCL.so", "libOpenCL-pixel.so",
                                              "libGLES_mali.so", "libPVROCL.so", NULL};
const char lc_os_opencl_advice[] =
    "only the phone's maker can supply OpenCL, and from Android 12 the app's manifest must declare "
    "libOpenCL.so with <uses-native-library>";

#else

const char *const lc_os_opencl_libraries[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
const char lc_os_opencl_advice[] =
    "install a loader and a driver: on Debian or Ubuntu, ocl-icd-libopencl1 with NVIDIA's own "
    "driver, intel-opencl-icd, mesa-opencl-icd for AMD, or pocl-opencl-icd for the CPU";

#endif
