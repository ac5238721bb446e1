# Small libraries that are carried inside another file, so that any copy of that file has them.

# Run as a script, this file writes LIBRARY to OUTPUT as the C array SYMBOL, with its length as SYMBOL_size.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${LIBRARY}" bytes HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "#include <stddef.h>\nconst unsigned char ${SYMBOL}[] = {\n${bytes}};\n"
                         "const size_t ${SYMBOL}_size = sizeof ${SYMBOL};\n")
  return()
endif()

# Builds such a library, in a folder of its own. It is loaded into programs that were not instrumented, so
# nothing in that folder is.
macro(add_carried_library name)
  string(REPLACE "--coverage" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE clutch_flags)
  target_link_options(${name} PRIVATE -s)
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endmacro()

# Gives `carrier`, a target of the current folder, the library's bytes as an array of the library's name.
function(carry_library carrier name)
  add_custom_command(OUTPUT ${name}.c
    COMMAND "${CMAKE_COMMAND}" -DLIBRARY=$<TARGET_FILE:${name}> -DSYMBOL=${name} -DOUTPUT=${name}.c
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${name} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
  target_sources(${carrier} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
endfunction()
