#include "loader/logging.h"

#include "config/settings.h"

static void log_words(const char *title, const struct documented_word *words, size_t count)
{
    log_message("help", "%s", title);
    for (size_t i = 0; i < count; i++)
        log_message("help", "  %-32s  %s", words[i].word, words[i].help);
}

void logging_start(struct entries *complaints, const char *loader_file)
{
    int error = log_start(&settings.log);
    if (error)
        settings_complain(complaints, OCL_ICD_DEBUG_FILE,
                          "cannot write to %s (%s), so the log goes to stderr", settings.log.file,
                          strerror(error));
    if (log_wants(LOG_HELP)) {
        log_words("OCL_ICD_DEBUG takes \"all\", or any of these, separated by commas:", topic_words,
                  TOPIC_COUNT);
        log_words("Clutch " CLUTCH_VERSION " reads these variables:", variable_words, VARIABLE_COUNT);
    }
    if (!log_wants(LOG_DISCOVERY))
        return;
    log_message("discovery", "Clutch " CLUTCH_VERSION " in %s",
                loader_file ? loader_file : "an unknown file");
    /* `clutch doctor -- COMMAND` preloads a library that notes the state of the process at this point. */
    void (*witness)(const char *) = (void (*)(const char *))os_global_symbol("clutch_witness");
    if (witness && loader_file)
        witness(loader_file);
}

void logging_note_stall(const struct entry *subject, unsigned seconds)
{
    if (log_wants(LOG_PROBLEMS | LOG_DISCOVERY | LOG_ERRORS))
        log_message("problem",
                    "this thread gave up waiting for %s after %u s, and sees only the platforms found so far",
                    subject ? subject->record.library : "discovery", seconds);
}
