# A sanitized library cannot be preloaded into the shell and Python, which these suites' jobs are.
if(CLUTCH_COMMAND AND NOT CMAKE_CROSSCOMPILING AND NOT CLUTCH_SANITIZE)
  add_executable(simulated command/simulated.c)
  target_link_libraries(simulated PRIVATE clutch_flags OpenCL)
  target_compile_options(simulated PRIVATE -g)
  list(APPEND suites check_report check_losses check_deep check_pytest)
endif()
