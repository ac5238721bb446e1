# The writer of JSON, tested in the test's own process.
if(TARGET test_unit)
  add_executable(test_writer writer/test_writer.c)
  target_include_directories(test_writer SYSTEM PRIVATE "${CMOCKA_HEADERS}")
  target_link_libraries(test_writer PRIVATE clutch_core "${CMOCKA_LIBRARY}")
  add_test(NAME writer COMMAND test_writer)
endif()
