/* Shared libraries with no code and no symbols, made without a compiler. */
#ifndef CLUTCH_CLI_ELF_STUB_H
#define CLUTCH_CLI_ELF_STUB_H

/* For this machine: it answers to `soname`, and a look-up in it finds the symbols of `needed`.
 * These give an errno value. */
int write_alias_library(const char *path, const char *soname, const char *needed);
/* For i386: it has no name and does nothing. */
int write_empty_i386_library(const char *path);

#endif
