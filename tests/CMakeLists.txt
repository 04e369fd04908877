# Each c/test_*.c is a program and a test. The other files in c/ are support that all of them share.

file(GLOB test_sources CONFIGURE_DEPENDS c/test_*.c)
file(GLOB support_sources CONFIGURE_DEPENDS c/*.c)
list(REMOVE_ITEM support_sources "" ${test_sources})
if(WIN32)
    list(FILTER test_sources EXCLUDE REGEX "/test_os_cgroup.c$")
endif()

add_library(lichen_test_support STATIC ${support_sources})
target_include_directories(lichen_test_support PUBLIC c ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lichen_test_support PUBLIC ${LICHEN_SET_DEFINITIONS})
target_link_libraries(lichen_test_support PUBLIC lichen_static)

set(is_native_linux OFF)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
    set(is_native_linux ON)
endif()

# The names that are wrapped are glibc's.
check_function_exists(gnu_get_libc_version LICHEN_HAS_GLIBC)
set(wraps_calls OFF)
if(is_native_linux AND LICHEN_HAS_GLIBC)
    set(wraps_calls ON)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS c/wrapped_calls.c)
    file(STRINGS c/wrapped_calls.c wrap_lines REGEX "^WRAP")
    string(REGEX MATCHALL "[a-z0-9_]+" wrap_options "${wrap_lines}")
    list(TRANSFORM wrap_options PREPEND LINKER:--wrap=)
    # Even a test that fails no call needs the wrappers, before the linker has passed their archive.
    target_link_options(lichen_test_support INTERFACE ${wrap_options} LINKER:-u,open_ledger)
    target_compile_definitions(lichen_test_support PRIVATE LICHEN_WRAPS_CALLS)
endif()

function(lichen_add_test source support)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${support})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    if(LICHEN_SANITIZE OR CMAKE_CROSSCOMPILING_EMULATOR MATCHES "qemu")
        set_tests_properties(${name} PROPERTIES ENVIRONMENT LICHEN_TEST_INSTRUMENTED=1)
    endif()
    if(LICHEN_SANITIZE)
        # Mesa leaks from modules that it unloads, which no suppression can name.
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=pocl.icd
                     LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/c/driver_leaks.supp)
    endif()
endfunction()

foreach(source IN LISTS test_sources)
    lichen_add_test(${source} lichen_test_support)
endforeach()

# The tests in c/opencl/ use a fake driver, which needs PoCL and Khronos' headers.
if(is_native_linux)
    add_library(fake_driver MODULE c/opencl/fake_driver.c)
    target_link_libraries(fake_driver PRIVATE m ${CMAKE_DL_LIBS})

    add_library(lichen_opencl_fixture STATIC c/opencl/fixture.c)
    target_link_libraries(lichen_opencl_fixture PUBLIC lichen_test_support)
    target_compile_definitions(lichen_opencl_fixture PRIVATE
                               FAKE_DRIVER_PATH="$<TARGET_FILE:fake_driver>"
                               SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/opencl")
    add_dependencies(lichen_opencl_fixture fake_driver)

    file(GLOB opencl_test_sources CONFIGURE_DEPENDS c/opencl/test_*.c)
    foreach(source IN LISTS opencl_test_sources)
        lichen_add_test(${source} lichen_opencl_fixture)
    endforeach()
endif()

# The tests in c/stress/ put whole models through failures, threads and a soak.
if(wraps_calls)
    add_library(lichen_specimen STATIC c/stress/specimen.c)
    target_link_libraries(lichen_specimen PUBLIC lichen_test_support)
    target_compile_definitions(lichen_specimen PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
    lichen_add_test(c/stress/test_faults.c lichen_specimen)
    lichen_add_test(c/stress/test_concurrency.c lichen_specimen)
    # A sanitizer holds on to memory that was freed.
    if(NOT LICHEN_SANITIZE)
        lichen_add_test(c/stress/test_soak.c lichen_specimen)
    endif()
endif()

if(is_native_linux)
    add_subdirectory(fuzz)
endif()

# test_state embeds a model that tflite/flows.py wrote, so that it needs no file on any target.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS c/bank.tflite)
file(READ c/bank.tflite bank_digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bank_bytes "${bank_digits}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/bank.c "#include <stddef.h>
const unsigned char bank_bytes[] = {${bank_bytes}};
const size_t bank_size = sizeof bank_bytes;
")
target_sources(test_state PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bank.c)

# The manual's examples, built as a user would: against the shared library.
if(NOT CMAKE_CROSSCOMPILING)
    set(digits ${PROJECT_SOURCE_DIR}/examples/digits)
    add_executable(classify ${PROJECT_SOURCE_DIR}/examples/classify.c)
    target_link_libraries(classify PRIVATE lichen::lichen)
    add_test(NAME example_classify COMMAND classify ${digits}/digits.onnx ${digits}/input.npy)
    set_tests_properties(example_classify PROPERTIES PASS_REGULAR_EXPRESSION "^7\n$")

    # python/test_custom_operators.py writes its model, and runs it.
    add_executable(custom_operator ${PROJECT_SOURCE_DIR}/examples/custom_operator.c)
    target_link_libraries(custom_operator PRIVATE lichen::lichen)
endif()
