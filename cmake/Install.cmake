# Components: runtime, command, development, and pocl, which is installed only when asked for.
# No installed file holds the prefix, so the tree may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS OpenCL EXPORT ClutchTargets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  RUNTIME COMPONENT runtime
  ARCHIVE COMPONENT development
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# The files of src/os/companion.h. A distribution allows no library without a SONAME directly in its folder.
set(companions "")
set(companion_folder "${CMAKE_INSTALL_LIBDIR}")
if(TARGET clutch-tools)
  list(APPEND companions clutch-tools)
endif()
if(CLUTCH_DISTRIBUTION)
  string(APPEND companion_folder /clutch)
  if(TARGET bridge_library)
    list(APPEND companions bridge_library)
  endif()
endif()
if(companions)
  install(TARGETS ${companions} LIBRARY DESTINATION "${companion_folder}" COMPONENT runtime)
endif()
install(FILES docs/man/clutch.7 DESTINATION "${CMAKE_INSTALL_MANDIR}/man7" COMPONENT runtime)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/clutch" COMPONENT runtime)

if(CLUTCH_COMMAND)
  install(TARGETS clutch RUNTIME COMPONENT command)
  if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    add_custom_command(OUTPUT clutch.1 COMMAND clutch --manual > clutch.1 DEPENDS clutch)
    add_custom_target(manual ALL DEPENDS clutch.1)
    install(FILES "${PROJECT_BINARY_DIR}/clutch.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT command)
  endif()
  install(FILES packaging/clutch.bash RENAME clutch DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
          COMPONENT command)
  if(CLUTCH_PRIVATE_FOLDER)
    install(TARGETS OpenCL ${companions} LIBRARY DESTINATION "${CLUTCH_PRIVATE_FOLDER}" COMPONENT command NAMELINK_SKIP)
  endif()
endif()

install(DIRECTORY include/clutch DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT development)
if(CLUTCH_STATIC)
  install(FILES "${PROJECT_BINARY_DIR}/lib/libOpenCL.a" TYPE LIB COMPONENT development)
endif()

file(RELATIVE_PATH prefix_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH libdir_from_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH includedir_from_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig "${prefix_from_pkgconfig}")
# pkg-config leaves out the system's own folders only if they are spelt plainly. Otherwise they would come before
# a project's. The choice is made when installing, since the prefix may be given then.
set(pkgconfig_prefix "\${pcfiledir}/${prefix_from_pkgconfig}")
configure_file(packaging/OpenCL.pc.in pkgconfig/movable/OpenCL.pc @ONLY)
set(pkgconfig_prefix /usr)
configure_file(packaging/OpenCL.pc.in pkgconfig/system/OpenCL.pc @ONLY)
install(CODE [[
  set(pkgconfig_kind movable)
  if(CMAKE_INSTALL_PREFIX MATCHES "^/usr/?$")
    set(pkgconfig_kind system)
  endif()]] COMPONENT development)
install(FILES "${PROJECT_BINARY_DIR}/pkgconfig/\${pkgconfig_kind}/OpenCL.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)

set(packages "${CMAKE_INSTALL_LIBDIR}/cmake")
install(EXPORT ClutchTargets NAMESPACE OpenCL:: DESTINATION "${packages}/Clutch" COMPONENT development)
# The Khronos package is versioned by the OpenCL that it supports.
foreach(package_and_version "Clutch;${PROJECT_VERSION}" "OpenCLICDLoader;3.1")
  list(GET package_and_version 0 package)
  list(GET package_and_version 1 version)
  write_basic_package_version_file(${package}ConfigVersion.cmake VERSION ${version} COMPATIBILITY AnyNewerVersion)
  install(FILES "${PROJECT_BINARY_DIR}/${package}ConfigVersion.cmake" DESTINATION "${packages}/${package}"
          COMPONENT development)
  install(FILES packaging/ClutchConfig.cmake RENAME ${package}Config.cmake DESTINATION "${packages}/${package}"
          COMPONENT development)
endforeach()

if(CLUTCH_STAGED_VENDORS)
  install(DIRECTORY "${CLUTCH_STAGED_VENDORS}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" USE_SOURCE_PERMISSIONS
          COMPONENT pocl EXCLUDE_FROM_ALL)
endif()
