# Extension functions: a layer that offers them, and the client's scenarios that use them.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_fake(extender extensions/extender.c)
  target_sources(client PRIVATE extensions/rows.c extensions/users.c)
  add_dependencies(client fake_extender)
  list(APPEND suites extensions)
endif()
