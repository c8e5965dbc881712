/* Where an object is and is going: a constant-velocity Kalman filter for each of its centre's
 * coordinates and for its height. */
#pragma once

#include "base/box.h"

typedef struct {
    float position, velocity;
    float position_variance, covariance, velocity_variance;
} KalmanAxis;

enum { ACROSS, DOWN, HEIGHT, KALMAN_AXES };

typedef struct {
    KalmanAxis axes[KALMAN_AXES];
    float aspect;
} Kalman;

Kalman kalman_start(Box box);

void kalman_predict(Kalman *kalman, float seconds);

/* Slows an unseen object, whose last few boxes were probably distorted by what hid it. */
void kalman_damp(Kalman *kalman, float seconds);

/* `noise_scale` multiplies the noise of a detection, and is 1 for an ordinary one. */
void kalman_correct(Kalman *kalman, Box box, float noise_scale);

/* Takes the box as it is, with its shape, and as certain as a detection. The change of position in
 * `seconds` revises the velocity, unless that is 0. */
void kalman_place(Kalman *kalman, Box box, float seconds);

/* The negative log likelihood of this box: 0 at the prediction of a certain state, and more with
 * distance or uncertainty. */
float kalman_cost(const Kalman *kalman, Box box);

/* The standard deviation of a detection about the predicted ACROSS, DOWN or HEIGHT. */
float kalman_deviation(const Kalman *kalman, int axis);

Box kalman_box(const Kalman *kalman);
