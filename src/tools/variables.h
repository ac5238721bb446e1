/* The variables that tools read, with tool_variable. The core takes this list as plain data, for its help and
 * to know when a tool is wanted.
 *
 * Define TOOL_VARIABLE(name, topics, help) and include this file. A value turns on `topics`, whatever
 * OCL_ICD_DEBUG says. */

TOOL_VARIABLE(OCL_ICD_CHECK_WAIT, 0, "seconds after which check and sync report a wait (5); 0 for never")
TOOL_VARIABLE(OCL_ICD_CHECK_GUARDS, 0, "how check guards buffers: auto, sub-buffers or none")
TOOL_VARIABLE(OCL_ICD_CHECK_KERNELS, 0, "what check looks for inside kernels: all, bounds or none")
TOOL_VARIABLE(OCL_ICD_CHECK_CONTENTS, 0,
              "none: check leaves new memory, non-blocking reads and polls as they are")
TOOL_VARIABLE(OCL_ICD_LIKE, LOG_LIKE | LOG_ERRORS,
              "profiles or clinfo reports of the devices to stand in for")
TOOL_VARIABLE(OCL_ICD_PROFILE_PROGRAMS, 0,
              "with the word profile: a folder for each program's source, options and log")
TOOL_VARIABLE(CLUTCH_REWRITER, 0, "the program that rewrites kernels, in place of clutch-rewrite")
TOOL_VARIABLE(CLUTCH_CHECK_FOLDER, LOG_CHECK | LOG_ERRORS, "set by clutch check: where each process reports")
TOOL_VARIABLE(CLUTCH_CHECK_ALARM, 0, "set by clutch check: a pipe on which to say that findings were lost")
TOOL_VARIABLE(CLUTCH_CHECK_SYNC, LOG_SYNC | LOG_ERRORS, "set by clutch check --sync")
TOOL_VARIABLE(CLUTCH_CHECK_DEEP, 0, "set by clutch check --deep: turn Oclgrind's messages into causes")
TOOL_VARIABLE(CLUTCH_PROFILE_FOLDER, 0, "set by clutch profile: where each process keeps its figures")
TOOL_VARIABLE(CLUTCH_TIMELINE_FOLDER, 0, "set by clutch profile -o: where each process keeps its timeline")

#undef TOOL_VARIABLE
