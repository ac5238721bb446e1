# The suites that are built on macOS and under Cygwin. The others need ELF, or the C library of Linux.
set(portable_suites search dispatch layers trace command trust released windows)
