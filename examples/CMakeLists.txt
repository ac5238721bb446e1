foreach(name kernel why)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE clutch_flags OpenCL)
endforeach()
