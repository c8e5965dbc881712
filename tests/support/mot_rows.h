/* Lists of MOT rows, written in place. */
#pragma once

#include "dataset/mot.h"

#define SIGHTINGS(...)                                                                             \
    ((MotRows){(MotRow[]){__VA_ARGS__}, sizeof((MotRow[]){__VA_ARGS__}) / sizeof(MotRow)})
