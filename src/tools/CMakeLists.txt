# The tools layer: linked into the loader by default, and on Linux also a library of its own.

option(CLUTCH_TOOLS_ON_DEMAND "Open libclutch-tools.so when OCL_ICD_DEBUG asks for it, instead of linking it in" OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(REMOVE_ITEM sources layer/standalone.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER sources EXCLUDE REGEX "(^|/)linux/")
  if(CLUTCH_TOOLS_ON_DEMAND)
    message(FATAL_ERROR "CLUTCH_TOOLS_ON_DEMAND needs Linux.")
  endif()
endif()

# A loader that opens the layer on demand names none of these, so the linker's --gc-sections leaves them out of it.
target_sources(clutch_core PRIVATE ${sources})
# A device tool's own calls go to the tools after it, so each of its files must know whose it is: see tool.h.
foreach(source IN LISTS sources)
  if(source MATCHES "^device/([a-z_]+)/")
    set_source_files_properties(${source} TARGET_DIRECTORY clutch_core
                                PROPERTIES COMPILE_DEFINITIONS DEVICE_TOOL=${CMAKE_MATCH_1})
  endif()
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # From an archive the linker takes only the files that the layer uses, and none is compiled twice.
  add_library(clutch_parts STATIC $<TARGET_OBJECTS:clutch_core>)
  set_target_properties(clutch_parts PROPERTIES LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_library(clutch-tools MODULE layer/standalone.c)
  target_link_libraries(clutch-tools PRIVATE clutch_flags clutch_parts)
  set_target_properties(clutch-tools PROPERTIES SKIP_BUILD_RPATH ON)
  target_link_options(clutch-tools PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map"
                      LINKER:-z,nodelete LINKER:-z,now LINKER:-z,relro LINKER:--gc-sections LINKER:--as-needed)
endif()
