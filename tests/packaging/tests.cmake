# The scripts beside this file install real packages, and are run by .ci/packages. These suites need only the build.
if("command_linux" IN_LIST suites)
  list(APPEND suites command_advice command_run command_adopt command_bundle)
endif()
