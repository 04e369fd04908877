# For a shared library on an ELF system: it exports only what the version script lets through, and
# fails to link if it lacks a symbol.
function(lichen_seal target version_script)
    target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
    # Clang leaves a sanitizer's runtime for the program to link.
    if(NOT LICHEN_SANITIZE)
        target_link_options(${target} PRIVATE LINKER:-z,defs)
    endif()
endfunction()
