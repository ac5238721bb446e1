/* The variables that tools read, with tool_variable. The core takes this list as plain data, for its help and
 * to know when a tool is wanted.
 *
 * Define TOOL_VARIABLE(name, topics, help) and include this file. A value turns on `topics`, whatever
 * OCL_ICD_DEBUG says. */

TOOL_VARIABLE(OCL_ICD_CHECK_WAIT, 0, "seconds after which check and sync report a wait (5); 0 for never")
TOOL_VARIABLE(OCL_ICD_CHECK_GUARDS, 0, "how check guards buffers: auto, sub-buffers or none")
TOOL_VARIABLE(OCL_ICD_CHECK_KERNELS, 0, "what check looks for inside kernels: all, bounds or none")
TOOL_VARIABLE(OCL_ICD_LIKE, LOG_LIKE | LOG_ERRORS,
              "profiles or clinfo reports of the devices to stand in for")
TOOL_VARIABLE(OCL_ICD_PROFILE_PROGRAMS, 0,
              "with the word profile: a folder for each program's source, options and log")
TOOL_VARIABLE(CLUTCH_REWRITER, 0, "the program that rewrites kernels, in place of clutch-rewrite")
TOOL_VARIABLE(CLUTCH_CHECK_FOLDER, LOG_CHECK | LOG_ERRORS, "set by clutch check: where each process reports")

#undef TOOL_VARIABLE
