/* The stand-in's handles: small numbers, which cannot be read as pointers. */
#ifndef CLUTCH_TESTS_PLAIN_HANDLES_H
#define CLUTCH_TESTS_PLAIN_HANDLES_H

#include "../fakes/fake.h"

/* The driver's platform, whose handle is PLAIN_PLATFORM. */
extern void *real_platform;

/* For a new object, and for one that may have a handle already. NULL gives NULL. */
void *handle_new(void *object);
void *handle_of(void *object);
/* NULL if the number was never given out. */
void *object_of(const void *handle);

#endif
