/* Apart from api.h so that assembly can include it. */
#ifndef CLUTCH_API_SLOT_COUNT_H
#define CLUTCH_API_SLOT_COUNT_H

#define API_SLOT_COUNT 150

#endif
