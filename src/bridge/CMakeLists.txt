# The loader carries the bridge, so that a lone copy of it can still isolate a driver.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_carried_library(bridge_library ${sources})
# linking.c needs tail calls in any build.
target_compile_options(bridge_library PRIVATE -O2 -fno-builtin)
target_link_options(bridge_library PRIVATE LINKER:-z,nodelete LINKER:-z,now)
if(CLUTCH_DISTRIBUTION)
  set_target_properties(bridge_library PROPERTIES OUTPUT_NAME clutch-bridge
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
endif()
