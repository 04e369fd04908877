# Each fuzz_NAME.c is a fuzzer: see scripts/fuzz.sh. In other builds it is a test, which replays the
# inputs in findings/NAME that once broke something.

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)

add_library(lichen_fuzz_support STATIC ${support})
target_include_directories(lichen_fuzz_support PUBLIC support ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(lichen_fuzz_support PUBLIC lichen_static)

foreach(source IN LISTS fuzzers)
    get_filename_component(fuzzer ${source} NAME_WE)
    string(REPLACE fuzz_ "" name ${fuzzer})
    add_executable(${fuzzer} ${source})
    target_link_libraries(${fuzzer} PRIVATE lichen_fuzz_support)
    if(LICHEN_FUZZ)
        target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${fuzzer} PRIVATE replay.c)
    endif()
    file(GLOB findings CONFIGURE_DEPENDS findings/${name}/*)
    if(findings)
        add_test(NAME ${fuzzer} COMMAND ${fuzzer} ${findings})
        set_tests_properties(${fuzzer} PROPERTIES TIMEOUT 120)
    endif()
endforeach()
