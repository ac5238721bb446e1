# The glue is carried inside the command, so that any copy of the command can make a bundle. It is loaded
# into programs that were not instrumented, so it is not either.
string(REPLACE "--coverage" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(clutch_glue MODULE glue.c)
target_link_libraries(clutch_glue PRIVATE clutch_flags)
target_link_options(clutch_glue PRIVATE -s)
set_target_properties(clutch_glue PROPERTIES SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_custom_command(OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" -DLIBRARY=$<TARGET_FILE:clutch_glue> -DOUTPUT=embedded.c
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake"
  DEPENDS clutch_glue Embed.cmake VERBATIM)
add_library(clutch_embedded_glue OBJECT "${CMAKE_CURRENT_BINARY_DIR}/embedded.c")
