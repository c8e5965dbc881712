/* The areas that one frame is to be searched in. They are visited place by place, not level by
 * level, so that the levels of an octave read a part of it while that is still in the cache. */
#pragma once

#include "detector/buffer.h"
#include "detector/scanner.h"

/* Starts zeroed. */
typedef struct {
    Buffer stops;
    int count;
} Itinerary;

void itinerary_clear(Itinerary *itinerary);

/* As scanner_search, but for later. False when out of memory, as is the next. */
bool itinerary_add(Itinerary *itinerary, Area area, Care care, int turn);

/* Searches them all, and leaves it empty. */
bool itinerary_follow(Itinerary *itinerary, Scanner *scanner);
