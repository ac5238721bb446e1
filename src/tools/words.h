/* The tools' words of OCL_ICD_DEBUG, beside those in record/topics.h that the core itself acts on. The core
 * takes this list as plain data, since it must know the words before it decides to load any tool.
 *
 * Define TOOL_WORD(NAME, word, implied, help) and include this file. `implied` are the topics that the word
 * turns on too. Code tests for a word with log_wants(LOG_NAME). */

TOOL_WORD(CHECK, "check", LOG_ERRORS,
          "errors, and the mistakes that drivers let pass or crash on; not in all")
TOOL_WORD(SYNC, "sync", LOG_ERRORS,
          "errors, with a wait after each command, so that a fault names its kernel; not in all")
TOOL_WORD(PROFILE, "profile", 0, "at exit: the device's time for each kernel and transfer; not in all")
TOOL_WORD(TIMELINE, "timeline", 0, "calls and commands on one clock, for Perfetto; not in all")
TOOL_WORD(LIKE, "like", LOG_ERRORS,
          "stand in for the device that OCL_ICD_LIKE names, which turns it on; not in all")

#undef TOOL_WORD
