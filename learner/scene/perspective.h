/* How tall an object is at each place in the picture. On level ground that is a linear function of
 * where it stands (Hoiem, Efros and Hebert, "Putting Objects in Perspective", 2006).
 *
 * Heights are averaged by place first, and the plane is fitted to the places. So one that stands
 * for an hour counts as one that passes, and a path that is seldom walked is not forgotten. */
#pragma once

#include <stdbool.h>

#include "base/box.h"

enum { PERSPECTIVE_COLUMNS = 8, PERSPECTIVE_ROWS = 48 };

/* Where an object's feet are and how tall it is, as shares of the picture's width and height. */
typedef struct {
    float x, y, height;
} HeightSample;

typedef struct {
    HeightSample mean;
    float mass; /* the height samples behind it */
} HeightCell;

/* All zeros knows nothing yet. It is stored as it lies in memory. */
typedef struct {
    float base, across, down; /* the height is base + across * x + down * y */
    float tolerance;          /* in the log of a height; 0 while there is no plane */
    HeightCell cells[PERSPECTIVE_ROWS * PERSPECTIVE_COLUMNS];
} Perspective;

HeightSample height_sample_of(Box box, int width, int height);

static inline bool perspective_is_known(const Perspective *perspective)
{
    return perspective->tolerance > 0;
}

static inline float perspective_height(const Perspective *perspective, float x, float y)
{
    return perspective->base + perspective->across * x + perspective->down * y;
}

void perspective_add(Perspective *perspective, HeightSample sample);

/* Makes all that was added count this share as much. */
void perspective_decay(Perspective *perspective, float share);

/* Fits the plane to what was added, if that covers enough of the picture. */
void perspective_fit(Perspective *perspective);

/* The log of how many times taller it is than expected. The plane must be known. */
float perspective_misfit(const Perspective *perspective, HeightSample sample);

/* True of everything while there is no plane. */
bool perspective_allows(const Perspective *perspective, HeightSample sample);

/* Whether it is so far off that the penalty is whole. The plane must be known. */
bool perspective_rules_out(const Perspective *perspective, HeightSample sample);

/* The log odds that its size adds to a detection: none, or less, within a bound. */
float perspective_log_odds(const Perspective *perspective, HeightSample sample);

bool perspective_is_valid(const Perspective *perspective);
