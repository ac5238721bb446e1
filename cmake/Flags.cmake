# clutch_headers: the OpenCL headers. clutch_flags: how the project's own C is compiled.

option(CLUTCH_HARDEN "On Linux: stack protector, fortification, full RELRO and branch protection" ON)

find_path(CLUTCH_OPENCL_HEADERS CL/cl_egl.h PATHS /usr/include /usr/local/include /opt/homebrew/include
          NO_CMAKE_FIND_ROOT_PATH DOC "The folder that holds CL/cl.h")
if(NOT CLUTCH_OPENCL_HEADERS)
  message(FATAL_ERROR "The OpenCL headers are missing. Install opencl-c-headers (Debian, Ubuntu) or "
                      "opencl-headers (conda-forge, Fedora, Arch), or set CLUTCH_OPENCL_HEADERS.")
endif()
# A copy, because a cross compiler must not see the rest of the host's /usr/include.
file(GLOB opencl_headers "${CLUTCH_OPENCL_HEADERS}/CL/*.h")
file(COPY ${opencl_headers} DESTINATION "${PROJECT_BINARY_DIR}/include/CL")

add_library(clutch_headers INTERFACE)
target_include_directories(clutch_headers SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/include")
target_include_directories(clutch_headers INTERFACE "${PROJECT_SOURCE_DIR}/include")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

add_library(clutch_flags INTERFACE)
target_link_libraries(clutch_flags INTERFACE clutch_headers)
target_include_directories(clutch_flags INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(clutch_flags INTERFACE -Wall -Wextra -Wconversion $<$<BOOL:${CLUTCH_WERROR}>:-Werror>)
target_compile_definitions(clutch_flags INTERFACE
  _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 CLUTCH_VERSION="${PROJECT_VERSION}"
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
if(WIN32)
  target_compile_definitions(clutch_flags INTERFACE __USE_MINGW_ANSI_STDIO=1 CLUTCH_PRINTF_STYLE=gnu_printf)
  target_compile_options(clutch_flags INTERFACE -Wno-attributes) # visibility means nothing there
else()
  target_compile_definitions(clutch_flags INTERFACE _FILE_OFFSET_BITS=64 CLUTCH_PRINTF_STYLE=printf)
endif()
if(APPLE)
  set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,") # in a cross build, CMake cannot tell that it exists
  target_compile_definitions(clutch_flags INTERFACE st_mtim=st_mtimespec st_ctim=st_ctimespec)
endif()
if(is_native_linux)
  # conda's compilers add an RPATH, which would give our programs conda's loader whatever LD_LIBRARY_PATH says.
  add_link_options(LINKER:--enable-new-dtags)
endif()
if(CLUTCH_HARDEN AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(CheckCCompilerFlag)
  # Branch protection has one name on x86 and another on AArch64, and each compiler refuses the other's.
  foreach(flag -fstack-protector-strong -fstack-clash-protection -fcf-protection -mbranch-protection=standard)
    string(MAKE_C_IDENTIFIER "compiler_has${flag}" supported)
    check_c_compiler_flag("${flag} -Werror" ${supported})
    if(${supported})
      target_compile_options(clutch_flags INTERFACE ${flag})
    endif()
  endforeach()
  # Fortification needs the optimiser, gets in a sanitizer's way, and may have been chosen by a packager.
  if(NOT CLUTCH_SANITIZE AND NOT "${CMAKE_C_FLAGS}" MATCHES "_FORTIFY_SOURCE")
    target_compile_options(clutch_flags INTERFACE
      "$<$<OR:$<CONFIG:Release>,$<CONFIG:RelWithDebInfo>,$<CONFIG:MinSizeRel>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
  endif()
  target_link_options(clutch_flags INTERFACE LINKER:-z,relro LINKER:-z,now LINKER:-z,noexecstack)
endif()
if(CLUTCH_SANITIZE)
  add_compile_options(-fsanitize=${CLUTCH_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${CLUTCH_SANITIZE})
  if(CLUTCH_SANITIZE MATCHES "address")
    target_compile_definitions(clutch_flags INTERFACE CLUTCH_ADDRESS_SANITIZER)
  endif()
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
if(NOT WIN32)
  find_package(Threads REQUIRED)
  target_link_libraries(clutch_flags INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
endif()
