/* Lists of MOT rows, written in place. */
#pragma once

#include "dataset/mot.h"

#define MOT_ROWS(...)                                                                              \
    ((MotRows){(MotRow[]){__VA_ARGS__}, sizeof((MotRow[]){__VA_ARGS__}) / sizeof(MotRow)})
