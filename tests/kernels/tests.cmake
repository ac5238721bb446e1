# Kernels with faults in them, on a real driver. pocl's own threads are not instrumented.
if(TARGET clutch-rewrite AND NOT CLUTCH_SANITIZE MATCHES "thread")
  add_executable(checked_kernels check/stage.c kernels/scenes.c)
  target_link_libraries(checked_kernels PRIVATE clutch_flags OpenCL)
  target_compile_definitions(checked_kernels PRIVATE KERNELS="${CMAKE_CURRENT_LIST_DIR}/")
  add_dependencies(checked_kernels clutch-rewrite)
  list(APPEND suites kernels)
endif()
