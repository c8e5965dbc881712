/* A frame's detections, kept in order of confidence as they are added. */
#pragma once

#include "detector/box.h"
#include "detector/scanner.h"

typedef struct {
    Detection items[SCANNER_MAX_FINDS]; /* most confident first */
    int count;
} Detections;

/* When the list is full the least confident gives way. */
void detections_add(Detections *detections, Box box, float log_odds, int track);
