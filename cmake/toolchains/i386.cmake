set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_C_COMPILER i686-linux-gnu-gcc)
# The programs run natively, on the cross toolchain's own C library.
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-Wl,--dynamic-linker=/usr/i686-linux-gnu/lib/ld-linux.so.2,--disable-new-dtags,-rpath,/usr/i686-linux-gnu/lib")
set(CMAKE_SKIP_BUILD_RPATH ON)
