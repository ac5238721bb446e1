# What the preset `distribution` does in its own way. The other suites hold it to all the rest.
if(CLUTCH_DISTRIBUTION AND CLUTCH_ON_GLIBC AND is_native_linux)
  list(APPEND suites distribution)
endif()
