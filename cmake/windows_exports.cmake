# Writes lichen.def, which lists each function that the public headers mark with LICHEN_API.

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})

set(definition "LIBRARY lichen.dll\nEXPORTS\n")
foreach(header IN LISTS public_headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nLICHEN_API[^(]*" declarations "${text}")
    foreach(declaration IN LISTS declarations)
        string(REGEX MATCH "[a-z0-9_]+$" name "${declaration}")
        string(APPEND definition "    ${name}\n")
    endforeach()
endforeach()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lichen.def CONTENT "${definition}")
