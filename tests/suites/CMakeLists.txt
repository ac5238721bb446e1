# The suites run on the host, so a cross build makes them as a project of its own.
cmake_minimum_required(VERSION 3.18)
project(ClutchSuites LANGUAGES C)

find_path(CMOCKA_HEADERS cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
get_filename_component(source_folder ../.. ABSOLUTE)

add_library(site OBJECT site.c)
target_include_directories(site SYSTEM PUBLIC "${CMOCKA_HEADERS}")
target_link_libraries(site PUBLIC "${CMOCKA_LIBRARY}")
target_compile_options(site PUBLIC -Wall -Wextra)
target_compile_definitions(site PUBLIC _GNU_SOURCE SOURCE_FOLDER="${source_folder}" CLUTCH_VERSION="${Clutch_VERSION}"
                           SYSTEM_LOADER="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libOpenCL.so.1")

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
if(APPLE OR CYGWIN)
  include(portable.cmake)
  list(JOIN portable_suites "|" names)
  list(FILTER suites INCLUDE REGEX "/test_(${names})\\.c$")
endif()
foreach(source IN LISTS suites)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE site)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
