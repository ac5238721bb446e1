# Programs that make mistakes on the bundled pocl, and a layer that plays a stricter or laxer driver.
if(NOT CMAKE_CROSSCOMPILING AND NOT CLUTCH_SANITIZE MATCHES "thread") # pocl's own threads are not instrumented
  add_fake(referee causes/referee.c)
  add_executable(rule_breaker causes/breaker.c causes/memory.c causes/programs.c causes/others.c causes/stories.c)
  target_link_libraries(rule_breaker PRIVATE fake_common OpenCL)
  add_dependencies(rule_breaker fake_referee)
  list(APPEND suites causes)
endif()
