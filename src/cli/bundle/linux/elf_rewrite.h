/* Writes a copy of a library or program that finds its libraries beside itself, under private names. */
#ifndef CLUTCH_CLI_ELF_REWRITE_H
#define CLUTCH_CLI_ELF_REWRITE_H

#include "cli/common.h"

struct elf_changes {
    const char *tag;
    /* The names of the libraries that are private. Wherever the file needs one, it gets private_name. */
    const struct list *private_libraries;
    /* If not NULL, the file is private itself: it gets this SONAME, and its symbol versions get the tag. */
    const char *soname;
    const char *run_path;
    /* If not NULL, a library to which the file's calls of getenv, posix_spawn and dlopen go. */
    const char *glue;
};

/* libz.so.1 becomes libz-TAG.so.1. */
const char *private_name(const char *name, const char *tag);
/* Gives an errno value; ENOEXEC if `from` is not a dynamically linked file for this machine. */
int elf_rewrite(const char *from, const char *to, const struct elf_changes *changes);

#endif
