/* Lists of sightings, written in place. */
#pragma once

#include "learner/sighting.h"

#define SIGHTINGS(...)                                                                             \
    ((Sightings){(Sighting[]){__VA_ARGS__}, sizeof((Sighting[]){__VA_ARGS__}) / sizeof(Sighting)})
