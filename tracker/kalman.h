/* Where an object is and is going: a constant-velocity Kalman filter for each of its centre's
 * coordinates and for its height. */
#pragma once

#include "base/box.h"

typedef struct {
    float position, velocity;
    float position_variance, covariance, velocity_variance;
} Estimate;

enum { ACROSS, DOWN, HEIGHT, ESTIMATES };

typedef struct {
    Estimate of[ESTIMATES];
    float aspect;
} Kalman;

Kalman kalman_start(Box box);

void kalman_predict(Kalman *kalman, float seconds);

/* For an object out of sight, whose last few boxes were probably spoiled by what hid it. */
void kalman_damp(Kalman *kalman, float seconds);

/* `doubt` multiplies the noise of a detection, and is 1 for an ordinary one. */
void kalman_correct(Kalman *kalman, Box box, float doubt);

/* Minus the log likelihood of seeing this box: 0 for a box just where a perfectly known object is
 * expected, and more the further off or the vaguer the expectation. */
float kalman_cost(const Kalman *kalman, Box box);

/* The standard deviation of a detection about the expected ACROSS, DOWN or HEIGHT. */
float kalman_deviation(const Kalman *kalman, int which);

Box kalman_box(const Kalman *kalman);
