# What the core promises and no result shows: the cost of a call, backtraces, and the released interfaces.
list(APPEND suites released)
target_sources(client PRIVATE released/0.1/client.c released/0.2/client.c)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND suites core)
  target_sources(client PRIVATE core/scenarios.c)
  if(CLUTCH_PORTABLE_DISPATCH)
    string(APPEND traits " portable")
  endif()
endif()
set_source_files_properties(released/0.2/client.c PROPERTIES COMPILE_OPTIONS -g) # for the lines in check's report
