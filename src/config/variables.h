/* Every variable that Clutch reads. Define VARIABLE(name, help) and include this file. */

VARIABLE(OCL_ICD_VENDORS, "folders, .icd files and libraries to use; an empty element is the default path")
VARIABLE(OCL_ICD_FILENAMES, "driver libraries to load before all others")
VARIABLE(OPENCL_VENDOR_PATH, "the folder to use instead of the system's vendors folders")
VARIABLE(OCL_ICD_EXTRA_VENDORS,
         "folders to search before the default path; those after an empty element are fallbacks")
VARIABLE(OCL_ICD_ALLOW, "load drivers that are refused for safety: untrusted, clashes, unresolved, damaged")
VARIABLE(OCL_ICD_SELECT, "globs: load only the drivers with these names")
VARIABLE(OCL_ICD_DISABLE, "globs: do not load the drivers with these names")
VARIABLE(OCL_ICD_ISOLATE, "globs: give each driver with such a name its own copy of every library")
VARIABLE(OCL_ICD_PLATFORM_SORT, "devices (most GPUs first), none, or extra (the extra folders first)")
VARIABLE(OCL_ICD_DEFAULT_PLATFORM, "what a NULL platform means: an index or a driver's name")
VARIABLE(OCL_ICD_VISIBLE_DEVICES, "the devices to show: DRIVER-GLOB[:INDEX], gpu, cpu, accelerator")
VARIABLE(OCL_ICD_PROBE, "1: try drivers in a child process, and skip those that crash or hang")
VARIABLE(OCL_ICD_PROBE_TIMEOUT, "seconds after which a tried driver counts as hung (10)")
VARIABLE(OCL_ICD_ASSUME_ICD_EXTENSION, "1: accept platforms that do not keep to cl_khr_icd")
VARIABLE(OCL_ICD_DEBUG, "what to log: words, or a mask of 1 problems, 2 discovery, 4 calls, 8 tables")
VARIABLE(OCL_ICD_DEBUG_FILE, "where to log instead of stderr; %p is the process id")
VARIABLE(OCL_ICD_DEBUG_FORMAT, "text, json or perfetto")
VARIABLE(OCL_ICD_ENABLE_TRACE, "1: the same as OCL_ICD_DEBUG=discovery")
VARIABLE(OPENCL_LAYERS, "layer libraries; the last is called first")
VARIABLE(OPENCL_LAYER_PATH, "the folder of .lay files to use instead of the system's")
VARIABLE(OCL_ICD_FORCE_LEGACY_TERMINATION, "1: prefer clInitLayer, and never call clDeinitLayer")

#define TOOL_VARIABLE(name, topics, help) VARIABLE(name, help)
#include "tools/variables.h"

#undef VARIABLE
