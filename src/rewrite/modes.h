/* The rewriter's modes. Each finds its request in the files of a folder, writes its answer to the standard
 * output, and gives the exit status. tools/device/rewriter.h is the other end. */
#ifndef CLUTCH_REWRITE_MODES_H
#define CLUTCH_REWRITE_MODES_H

/* Turns a program into its checked form. */
int checks_main(const char *folder);
/* Judges a source as another device would. */
int like_main(const char *folder) __attribute__((weak));

#endif
