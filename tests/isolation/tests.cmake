# Drivers in link namespaces of their own.
if(WIN32 OR CLUTCH_SANITIZE) # A sanitizer's library cannot be loaded a second time, as an instrumented fake would.
  return()
endif()
list(APPEND suites isolation)
check_symbol_exists(mallinfo2 malloc.h has_new_glibc)
if(has_new_glibc)
  target_sources(client PRIVATE isolation/scenarios.c)
  add_fake(lodger isolation/lodger.c fakes/driver.c fakes/driver_behaviour.c fakes/driver_faults.c DEFINE EXTRA)
  set_target_properties(fake_lodger PROPERTIES SKIP_BUILD_RPATH OFF BUILD_RPATH "$ORIGIN/modules")
endif()
add_executable(load isolation/load.c)
target_link_libraries(load PRIVATE clutch_flags OpenCL)
