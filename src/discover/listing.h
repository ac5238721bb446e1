/* The platforms that programs see, in their order. */
#ifndef CLUTCH_DISCOVER_LISTING_H
#define CLUTCH_DISCOVER_LISTING_H

#include "discover/platform.h"

extern struct list listed_platforms;

/* Lists one driver's platforms, less those that OCL_ICD_VISIBLE_DEVICES leaves without a device. */
void listing_add(const struct list *platforms);
/* Sorts the platforms and chooses the default. Bad settings are added to `findings`. */
void listing_finish(struct findings *findings);
/* Asks the platform's driver for its numbers of devices. */
void listing_count_devices(struct platform *platform);
void listing_reset(void);

/* What a NULL platform means; NULL if there is none. */
cl_platform_id listing_default(void);

#endif
