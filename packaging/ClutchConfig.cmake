# Defines OpenCL::OpenCL and OpenCL::Headers. It is installed as the packages Clutch and
# OpenCLICDLoader, the Khronos loader's.

if(NOT TARGET OpenCL::Headers)
  find_package(OpenCLHeaders CONFIG QUIET)
endif()
if(NOT TARGET OpenCL::Headers)
  find_path(Clutch_OPENCL_HEADERS CL/cl.h)
  add_library(OpenCL::Headers INTERFACE IMPORTED)
  if(Clutch_OPENCL_HEADERS)
    set_property(TARGET OpenCL::Headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${Clutch_OPENCL_HEADERS}")
  endif()
endif()
if(NOT TARGET OpenCL::OpenCL)
  include("${CMAKE_CURRENT_LIST_DIR}/../Clutch/ClutchTargets.cmake")
  set_property(TARGET OpenCL::OpenCL APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenCL::Headers)
endif()
if(NOT TARGET OpenCL::Static AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/../../libOpenCL.a")
  get_target_property(_clutch_includes OpenCL::OpenCL INTERFACE_INCLUDE_DIRECTORIES)
  add_library(OpenCL::Static STATIC IMPORTED)
  set_target_properties(OpenCL::Static PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../libOpenCL.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_clutch_includes}" INTERFACE_LINK_LIBRARIES "OpenCL::Headers;pthread;dl")
endif()
