# Jobs that run on the bundled pocl while it stands in for smaller devices.
if(NOT CMAKE_CROSSCOMPILING AND NOT CLUTCH_SANITIZE MATCHES "thread") # pocl's own threads are not instrumented
  add_executable(like_jobs like/jobs.c like/memory.c)
  target_link_libraries(like_jobs PRIVATE fake_common OpenCL)
  list(APPEND suites like like_profiles)
endif()
