/* Whether values read from a file are safe to scan and learn with: every index is inside the
 * window, and every number is in its range. A checksum cannot tell. */
#pragma once

#include "detector/model.h"

bool window_is_valid(const Window *window);

/* The cascade's window is valid. Its compiled forms are not looked at. */
bool cascade_is_valid(const Cascade *cascade);

bool committee_is_valid(const OnlineClassifier committee[COMMITTEE_SIZE], const Window *window);

bool verifier_is_valid(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window);
