file(GLOB core_sources CONFIGURE_DEPENDS
  api/*.c base/*.c os/*.c record/*.c config/*.c discover/*.c dispatch/*.c loader/*.c)

file(GLOB stubs CONFIGURE_DEPENDS dispatch/portable/*.c)
set(system_libraries "")
set(layer_folders /etc/OpenCL/layers)
set(tries_nvidia 0)
if(WIN32)
  file(GLOB system_sources CONFIGURE_DEPENDS os/windows/*.c os/without_elf/*.c)
  set(system_libraries advapi32 cfgmgr32 setupapi)
  set(vendor_folders "")
elseif(APPLE)
  file(GLOB system_sources CONFIGURE_DEPENDS os/posix/*.c os/macos/*.c os/without_elf/*.c)
  set(vendor_folders /etc/OpenCL/vendors /opt/homebrew/etc/OpenCL/vendors /usr/local/etc/OpenCL/vendors)
else()
  file(GLOB system_sources CONFIGURE_DEPENDS os/posix/*.c os/linux/*.c)
  # The last two are NixOS's, and Flatpak's, which calls every 32-bit x86 processor i386.
  string(REGEX REPLACE "^i[3-6]86$" i386 processor "${CMAKE_SYSTEM_PROCESSOR}")
  set(vendor_folders /etc/OpenCL/vendors /usr/share/OpenCL/vendors /run/opengl-driver/etc/OpenCL/vendors
                     /usr/lib/${processor}-linux-gnu/GL/OpenCL/vendors)
  set(tries_nvidia ${CLUTCH_BUILT_IN_NVIDIA})
  if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT CLUTCH_PORTABLE_DISPATCH)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
      set(stubs dispatch/x86_64/frames.c dispatch/x86_64/stubs.S)
    elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
      list(FILTER stubs EXCLUDE REGEX "/gates\\.c$")
      list(APPEND stubs dispatch/aarch64/gates.S)
    endif()
  endif()
endif()
set(CLUTCH_VENDOR_FOLDERS "${vendor_folders}" CACHE STRING "The system's folders of .icd files")
set(CLUTCH_LAYER_FOLDERS "${layer_folders}" CACHE STRING "The system's folders of .lay files")

add_library(clutch_core OBJECT ${core_sources} ${system_sources} ${stubs})
target_link_libraries(clutch_core PUBLIC clutch_flags ${system_libraries})
foreach(kind VENDOR LAYER)
  list(JOIN CLUTCH_${kind}_FOLDERS "\",\"" folders)
  target_compile_definitions(clutch_core PRIVATE CLUTCH_${kind}_FOLDERS="${folders}")
endforeach()
target_compile_definitions(clutch_core PRIVATE CLUTCH_BUILT_IN_NVIDIA=$<BOOL:${tries_nvidia}>)
target_compile_options(clutch_core PRIVATE -ffunction-sections)
add_subdirectory(tools)
if(CLUTCH_TOOLS_ON_DEMAND)
  set_source_files_properties(loader/tools.c PROPERTIES COMPILE_DEFINITIONS CLUTCH_TOOLS_ON_DEMAND)
endif()
# These need tail calls in any build, so that a layer sees the program as the caller.
set(tail_calls -Os)
if(CLUTCH_SANITIZE MATCHES "thread" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND tail_calls --param=tsan-instrument-func-entry-exit=0)
endif()
set_source_files_properties(dispatch/portable/gates.c dispatch/portable/slow_paths.c
  PROPERTIES COMPILE_OPTIONS "${tail_calls}")
# As C, so that they get the same flags: branch protection above all.
set_source_files_properties(dispatch/x86_64/stubs.S dispatch/aarch64/gates.S
  PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;assembler-with-cpp")

add_library(OpenCL SHARED $<TARGET_OBJECTS:clutch_core>)
add_library(OpenCL::OpenCL ALIAS OpenCL)
if(NOT TARGET OpenCL::Headers)
  add_library(OpenCL::Headers ALIAS clutch_headers)
endif()
target_link_libraries(OpenCL PRIVATE $<BUILD_INTERFACE:clutch_flags> ${system_libraries}
                             PUBLIC $<BUILD_INTERFACE:clutch_headers>)
set_target_properties(OpenCL PROPERTIES LINK_DEPENDS "${CLUTCH_EXPORTS_FILE}")
if(WIN32)
  target_sources(OpenCL PRIVATE "${CLUTCH_EXPORTS_FILE}")
  set_target_properties(OpenCL PROPERTIES PREFIX "")
  target_link_options(OpenCL PRIVATE -static-libgcc)
elseif(APPLE)
  set_target_properties(OpenCL PROPERTIES SOVERSION 1)
else()
  target_compile_options(clutch_core PRIVATE -fno-plt)
  set_target_properties(OpenCL PROPERTIES VERSION 1.0.0 SOVERSION 1 SKIP_BUILD_RPATH ON)
  target_link_options(OpenCL PRIVATE "LINKER:--version-script=${CLUTCH_EXPORTS_FILE}" LINKER:-z,nodelete
                      LINKER:-z,now LINKER:-z,relro LINKER:--gc-sections LINKER:--as-needed)
endif()

# One object, with all but the API made local, so that no name of ours can clash with a program's.
if(CLUTCH_STATIC)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    message(FATAL_ERROR "CLUTCH_STATIC needs Linux.")
  endif()
  set(archive "${PROJECT_BINARY_DIR}/lib/libOpenCL.a")
  add_custom_command(OUTPUT "${archive}"
    COMMAND "${CMAKE_LINKER}" -r -o clutch.o $<TARGET_OBJECTS:clutch_core>
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden clutch.o
    COMMAND "${CMAKE_AR}" rcs "${archive}" clutch.o
    DEPENDS clutch_core $<TARGET_OBJECTS:clutch_core> COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(OpenCL_static ALL DEPENDS "${archive}")
endif()

if(CLUTCH_COMMAND)
  add_subdirectory(cli)
endif()
