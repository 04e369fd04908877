# What `cmake --install` writes. Nothing in it names the prefix, so the tree can be moved.
# A library installed with `EXPORT lichen` joins the package, as lichen::NAME.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lichen)

install(TARGETS lichen lichen_static EXPORT lichen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(WIN32)
    install(FILES ${PROJECT_BINARY_DIR}/lichen.def DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(EXPORT lichen NAMESPACE lichen:: FILE lichen-targets.cmake DESTINATION ${package_folder})
# The interface only grows, so any later release will do.
write_basic_package_version_file(lichen-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/lichen-config.cmake ${PROJECT_BINARY_DIR}/lichen-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(REMOVE_ITEM c_runtime Threads::Threads)
list(TRANSFORM c_runtime PREPEND -l)
string(JOIN " " c_runtime_flags ${CMAKE_THREAD_LIBS_INIT} ${c_runtime})

function(lichen_install_pkg_config name compile_flags link_flags)
    configure_file(cmake/lichen.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

lichen_install_pkg_config(lichen "" -llichen)
lichen_install_pkg_config(lichen-static -DLICHEN_STATIC "-llichen_static ${c_runtime_flags}")
