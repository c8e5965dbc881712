/* Where an object is and is going: a constant-velocity Kalman filter for each of its centre's
 * coordinates and for its height. */
#pragma once

#include "detector/box.h"

typedef struct {
    float position, velocity;
    float position_variance, covariance, velocity_variance;
} Estimate;

enum { ACROSS, DOWN, HEIGHT, ESTIMATES };

typedef struct {
    Estimate of[ESTIMATES];
    float aspect;
} Motion;

Motion motion_start(Box box);

void motion_predict(Motion *motion, float seconds);

/* For an object out of sight, whose last few boxes were probably spoiled by what hid it. */
void motion_slow(Motion *motion, float seconds);

/* `doubt` multiplies the noise of a detection, and is 1 for an ordinary one. */
void motion_correct(Motion *motion, Box box, float doubt);

/* Minus the log likelihood of seeing this box: 0 for a box just where a perfectly known object is
 * expected, and more the further off or the vaguer the expectation. */
float motion_surprise(const Motion *motion, Box box);

/* The standard deviation of a detection about the expected ACROSS, DOWN or HEIGHT. */
float motion_deviation(const Motion *motion, int which);

Box motion_box(const Motion *motion);
