/* A box in a numbered frame, true or detected: one row of a MOTChallenge file. */
#pragma once

#include <stdbool.h>

#include "detector/box.h"

typedef struct {
    int frame; /* from 1 */
    Box box;
    double confidence; /* on any scale; 0 in the truth marks a region to ignore */
    double visibility; /* the share that is not hidden; 1 if unknown */
    int track;         /* NO_TRACK where there is none */
} Sighting;

typedef struct {
    Sighting *items;
    int count;
} Sightings;

#define SIGHTING_MIN_VISIBILITY 0.65

/* Whether a true box is of an object in plain view, rather than one to ignore. */
static inline bool sighting_is_plain(const Sighting *truth)
{
    return truth->confidence != 0 && truth->visibility >= SIGHTING_MIN_VISIBILITY;
}
