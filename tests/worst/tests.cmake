# A fake driver with memory, which runs commands in the worst order that the specification allows.
if(NOT WIN32)
  add_fake(worst worst/platform.c worst/schedule.c worst/memory.c worst/transfers.c worst/kernels.c)
  target_include_directories(fake_worst PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
