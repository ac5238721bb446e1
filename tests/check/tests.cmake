# The scenes need a real driver, which only a native build can load. pocl's own threads are not instrumented.
if(NOT CMAKE_CROSSCOMPILING AND NOT CLUTCH_SANITIZE MATCHES "thread")
  add_executable(checked check/stage.c check/right.c check/harmless.c check/wrong.c)
  add_library(pool SHARED check/pool.c)
  target_link_libraries(pool PRIVATE clutch_flags OpenCL)
  target_link_libraries(checked PRIVATE clutch_flags OpenCL pool)
  # Places must be found without frame pointers, and reports need lines.
  target_compile_options(checked PRIVATE -g -O1 -fomit-frame-pointer)
  list(APPEND suites check guards)
  if(CLUTCH_COMMAND AND NOT CLUTCH_SANITIZE) # a sanitized library cannot be preloaded into other programs
    list(APPEND suites check_command)
  endif()
endif()
