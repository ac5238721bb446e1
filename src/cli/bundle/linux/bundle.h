/* The parts of clutch bundle. A bundle holds:
 *
 *   bin/clutch, lib/libOpenCL.so.1
 *   lib/icd-vendors/NAME.icd and NAME/   a driver with its libraries, laid out as below its prefix
 *   libexec/                             a linker for pocl, and empty libraries for it to find
 *   clutch-bundle.txt, licenses/         what was copied, from which packages, and their terms
 *
 * Paths in a bundle are relative to its root. Whatever fails here ends the command. */
#ifndef CLUTCH_CLI_BUNDLE_H
#define CLUTCH_CLI_BUNDLE_H

#include "cli/bundle/linux/elf_rewrite.h"
#include "cli/examine/survey.h"

#define BUNDLE_MANIFEST "clutch-bundle.txt"

/* draft.c: the bundle is made in a hidden folder, which is removed unless it is published. */
void draft_open(const char *destination);
const char *draft_path(const char *inner);
void draft_copy(const char *from, const char *to);
void draft_rewrite(const char *from, const char *to, const struct elf_changes *changes);
void draft_write(const char *to, const void *bytes, size_t size);
void draft_link(const char *target, const char *to);
/* Writes the manifest and the licences, and moves the bundle to its destination. */
void draft_publish(void);

/* driver.c */
void bundle_add_driver(const struct seen_record *driver, const char *name, bool is_fallback);

#endif
