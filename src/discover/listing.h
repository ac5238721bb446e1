/* The platforms that programs see, in their order. */
#ifndef CLUTCH_DISCOVER_LISTING_H
#define CLUTCH_DISCOVER_LISTING_H

#include "discover/platform.h"

/* Lists one driver's platforms, less those that OCL_ICD_VISIBLE_DEVICES leaves without a device. */
void listing_add(struct discovery *discovery, const struct list *platforms);
/* Sorts the platforms and chooses the default. Bad settings are added to `entries`. */
void listing_finish(struct discovery *discovery, struct entries *entries);
/* The devices that programs will see. The driver is asked only once. */
struct device_counts listing_count_devices(struct platform *platform);

/* What a NULL platform means; NULL if there is none. */
cl_platform_id listing_default(const struct discovery *discovery);

#endif
