# clutch-rewrite: the program that reads kernels' source for the tools. It alone links to libclang.

# Debian keeps each LLVM in a prefix of its own. The newest one that has all three parts is taken.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(SORT llvm_prefixes COMPARE NATURAL ORDER DESCENDING)
set(CLUTCH_CLANG_PREFIX "" CACHE PATH "The prefix of clang and libclang, instead of the active conda one or the system's")
set(clang_prefixes ${CMAKE_PREFIX_PATH} ${llvm_prefixes} /usr/local /usr)
if(CLUTCH_CLANG_PREFIX)
  set(clang_prefixes "${CLUTCH_CLANG_PREFIX}")
endif()
set(clang_prefix "")
foreach(prefix ${clang_prefixes})
  file(GLOB libclang "${prefix}/lib/libclang.so" "${prefix}/lib64/libclang.so")
  if(libclang AND EXISTS "${prefix}/include/clang-c/Index.h" AND EXISTS "${prefix}/bin/clang")
    set(clang_prefix "${prefix}")
    list(GET libclang 0 libclang)
    break()
  endif()
endforeach()
if(NOT clang_prefix)
  message(STATUS "clutch-rewrite is not built, so `clutch check` will not look inside kernels. For that, install "
                 "clang and libclang-dev (Debian, Ubuntu) or clangdev=19 (conda-forge).")
  return()
endif()
execute_process(COMMAND "${clang_prefix}/bin/clang" -print-resource-dir OUTPUT_VARIABLE clang_resources
                OUTPUT_STRIP_TRAILING_WHITESPACE)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rewriter OBJECT ${sources})
# A copy, since the rest of that prefix's headers must not hide the system's.
file(COPY "${clang_prefix}/include/clang-c" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}/include")
target_include_directories(rewriter SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(rewriter PUBLIC clutch_flags clutch_parts)
set_source_files_properties(front.c PROPERTIES COMPILE_DEFINITIONS
  "CLUTCH_CLANG=\"${clang_prefix}/bin/clang\";CLUTCH_CLANG_HEADERS=\"${clang_resources}/include\"")

# The OpenCL C that every rewritten program starts with, as arrays named after the files.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cl)
foreach(file ${device_sources})
  get_filename_component(name "${file}" NAME_WE)
  add_custom_command(OUTPUT device_${name}.c
    COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=${file}" -DSYMBOL=device_${name} -DOUTPUT=device_${name}.c
            -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS "${file}" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake" VERBATIM)
  target_sources(rewriter PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/device_${name}.c")
endforeach()

if(CLUTCH_FIND_CLANG_WHEN_RUN)
  add_subdirectory("${PROJECT_SOURCE_DIR}/packaging/launcher" launcher)
  return()
endif()
add_executable(clutch-rewrite)
target_link_libraries(clutch-rewrite PRIVATE rewriter "${libclang}")
# Debian's libclang is also in the system's own folder. Any other is found by its path.
if(NOT clang_prefix MATCHES "^/usr(/lib/llvm-.*)?$")
  set_target_properties(clutch-rewrite PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS clutch-rewrite COMPONENT command)
