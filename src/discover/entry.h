/* Turns .icd and .lay files, and libraries that are named directly, into candidates. */
#ifndef CLUTCH_DISCOVER_ENTRY_H
#define CLUTCH_DISCOVER_ENTRY_H

#include "record/entries.h"

enum { MOST_ENTRIES = 4096 };

/* ".icd" or ".lay". */
const char *entry_extension(clutch_kind kind);
/* The name of a driver that is given by its library: libpocl.so.2 is "pocl". */
const char *entry_name_of_library(const char *library);

/* Adds an entry for the file without reading it. */
struct entry *entry_name_file(struct entries *entries, clutch_kind kind, const char *path,
                              struct source source);
/* Gives such an entry its library or its verdict, from what the file holds. */
void entry_interpret(struct entry *entry, const struct text *content);

/* Each gives the new entry, or NULL once the list is past MOST_ENTRIES. Strings must be kept ones. */
struct entry *entry_add_file(struct entries *entries, clutch_kind kind, const char *path,
                             struct source source);
struct entry *entry_add_library(struct entries *entries, clutch_kind kind, const char *library,
                                struct source source);

#endif
