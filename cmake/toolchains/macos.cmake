# Cross-builds with zig, which carries the headers and link stubs of macOS's C library.
# CLUTCH_MACOS_PROCESSOR is aarch64 or x86_64.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLUTCH_MACOS_PROCESSOR)
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20)
set(CMAKE_SYSTEM_PROCESSOR ${CLUTCH_MACOS_PROCESSOR})
find_program(CLUTCH_ZIG NAMES zig python-zig REQUIRED)
set(CMAKE_C_COMPILER "${CLUTCH_ZIG}" cc -target ${CLUTCH_MACOS_PROCESSOR}-macos.11.0)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "Not needed: the install name is set when linking")
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
set(CMAKE_INSTALL_NAME_DIR "@rpath")
