/* The words of OCL_ICD_DEBUG. The first four are in the order of ocl-icd's bit mask, and `all` is those
 * before `help`. Define TOPIC(NAME, word, help) and include this file. */

TOPIC(PROBLEMS, "problems", "bad settings, and drivers and layers that could not be used, with the reason")
TOPIC(DISCOVERY, "discovery", "every folder, file, verdict and platform")
TOPIC(CALLS, "calls", "every call, with its arguments, its result and its duration")
TOPIC(TABLES, "tables", "the functions that each driver provides, lacks or had replaced")
TOPIC(ERRORS, "errors", "the calls that fail, with their cause, their caller and any build log")
TOPIC(SUMMARY, "summary", "at exit: calls, time, launches, bytes moved and objects never released")
TOPIC(HELP, "help", "this text")
TOPIC(PASSIVE, "passive",
      "with errors, calls or summary: drivers get the program's calls unchanged, and no other")

#define TOOL_WORD(name, word, implied, help) TOPIC(name, word, help)
#include "tools/words.h"

#undef TOPIC
