# What find_package(lichen) reads. It defines lichen::lichen, lichen::static, and a target for each
# drop-in library that was installed.

if(TARGET lichen::lichen)
    return()
endif()

if(NOT WIN32)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
endif()

# No C runtime object crosses the interface, so the one build serves every configuration of a
# program, even where CMAKE_MAP_IMPORTED_CONFIG_<CONFIG> insists on a match.
function(lichen_import_targets)
    get_directory_property(earlier_targets IMPORTED_TARGETS)
    include("${CMAKE_CURRENT_LIST_DIR}/lichen-targets.cmake")
    get_directory_property(targets IMPORTED_TARGETS)
    list(REMOVE_ITEM targets "" ${earlier_targets})
    foreach(target IN LISTS targets)
        get_target_property(built ${target} IMPORTED_CONFIGURATIONS)
        foreach(wanted IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
            string(TOUPPER ${wanted} wanted)
            if(built)
                set_property(TARGET ${target} PROPERTY MAP_IMPORTED_CONFIG_${wanted} ${wanted} ${built})
            endif()
        endforeach()
    endforeach()
endfunction()

lichen_import_targets()
