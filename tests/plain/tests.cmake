# Libraries that are no ICDs.
if(WIN32)
  return()
endif()
list(APPEND suites plain)
target_sources(client PRIVATE plain/scenarios.c)
add_fake(stand_in plain/stand_in.c plain/handles.c)
target_link_options(fake_stand_in PRIVATE LINKER:-soname,libOpenCL.so)

add_library(loader_with_framework MODULE $<TARGET_OBJECTS:clutch_core> plain/framework.c)
target_link_libraries(loader_with_framework PRIVATE clutch_flags)
target_link_options(loader_with_framework PRIVATE LINKER:--wrap=os_own_opencl LINKER:-soname,libOpenCL.so.1
                    "LINKER:--version-script=${CLUTCH_EXPORTS_FILE}")
set_target_properties(loader_with_framework PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
