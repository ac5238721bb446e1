# The broken machines run the host's programs on this build, which must therefore be a plain, native one.
if(CLUTCH_COMMAND AND is_native_linux AND NOT CLUTCH_SANITIZE AND NOT CLUTCH_PORTABLE_DISPATCH)
  add_executable(compute doctor/compute.c)
  target_link_libraries(compute PRIVATE clutch_flags OpenCL)
  set_target_properties(compute PROPERTIES SKIP_BUILD_RPATH ON)
  list(APPEND suites machines)
endif()
