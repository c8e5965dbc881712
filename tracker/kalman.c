#include "tracker/kalman.h"

#include <math.h>

#include "tracker/tuning.h"

/* A shrinking box that is not seen again must stay a box. */
static const float MIN_HEIGHT = 4;

static float square(float value)
{
    return value * value;
}

static float measurement(Box box, int axis)
{
    return (float[]){box.x + box.w / 2, box.y + box.h / 2, box.h}[axis];
}

static float measurement_variance(float height, int axis)
{
    return square(height * (axis == HEIGHT ? HEIGHT_NOISE : CENTRE_NOISE));
}

static float speed_variance(float height, int axis)
{
    return square(height * (float[]){SPEED_ACROSS, SPEED_DOWN, SPEED_HEIGHT}[axis]);
}

static float height_of(const Kalman *kalman)
{
    return fmaxf(kalman->axes[HEIGHT].position, MIN_HEIGHT);
}

Kalman kalman_start(Box box)
{
    Kalman kalman = {.aspect = box.w / box.h};
    for (int i = 0; i < KALMAN_AXES; i++) {
        kalman.axes[i] = (KalmanAxis){.position = measurement(box, i),
                                      .position_variance = measurement_variance(box.h, i),
                                      .velocity_variance = speed_variance(box.h, i)};
    }
    return kalman;
}

/* Velocity is a random walk, so one long step is as uncertain as many short ones. */
void kalman_predict(Kalman *kalman, float seconds)
{
    float height = height_of(kalman), t = seconds;
    for (int i = 0; i < KALMAN_AXES; i++) {
        KalmanAxis *e = &kalman->axes[i];
        float process_noise = square(ACCELERATION) * speed_variance(height, i) * t;
        e->position += e->velocity * t;
        e->position_variance +=
            t * (2 * e->covariance + t * (e->velocity_variance + process_noise / 3));
        e->covariance += t * (e->velocity_variance + process_noise / 2);
        e->velocity_variance += process_noise;
    }
}

void kalman_damp(Kalman *kalman, float seconds)
{
    kalman->axes[DOWN].velocity *= expf(-seconds / DAMPING_SECONDS);
    kalman->axes[HEIGHT].velocity *= expf(-seconds / DAMPING_SECONDS);
}

void kalman_correct(Kalman *kalman, Box box, float noise_scale)
{
    float height = height_of(kalman);
    for (int i = 0; i < KALMAN_AXES; i++) {
        KalmanAxis *e = &kalman->axes[i];
        float variance =
            e->position_variance + square(noise_scale) * measurement_variance(height, i);
        float position_gain = e->position_variance / variance;
        float velocity_gain = e->covariance / variance;
        float innovation = measurement(box, i) - e->position;
        e->position += position_gain * innovation;
        e->velocity += velocity_gain * innovation;
        e->velocity_variance -= velocity_gain * e->covariance;
        e->covariance *= 1 - position_gain;
        e->position_variance *= 1 - position_gain;
    }
}

float kalman_cost(const Kalman *kalman, Box box)
{
    float distance = 0, variance_ratio = 1;
    for (int i = 0; i < KALMAN_AXES; i++) {
        float noise = measurement_variance(height_of(kalman), i);
        float variance = kalman->axes[i].position_variance + noise;
        distance += square(measurement(box, i) - kalman->axes[i].position) / variance;
        variance_ratio *= variance / noise;
    }
    return (distance + logf(variance_ratio)) / 2;
}

float kalman_deviation(const Kalman *kalman, int axis)
{
    return sqrtf(kalman->axes[axis].position_variance +
                 measurement_variance(height_of(kalman), axis));
}

Box kalman_box(const Kalman *kalman)
{
    float height = height_of(kalman), width = height * kalman->aspect;
    return (Box){kalman->axes[ACROSS].position - width / 2,
                 kalman->axes[DOWN].position - height / 2, width, height};
}

void kalman_place(Kalman *kalman, Box box, float seconds)
{
    Kalman placed = kalman_start(box);
    for (int axis = ACROSS; axis <= DOWN; axis++) {
        const KalmanAxis *old = &kalman->axes[axis];
        float innovation = placed.axes[axis].position - old->position;
        placed.axes[axis].velocity =
            old->velocity + (seconds > 0 ? innovation / (seconds + VELOCITY_SECONDS) : 0);
        placed.axes[axis].velocity_variance =
            fminf(placed.axes[axis].velocity_variance, old->velocity_variance);
    }
    *kalman = placed;
}
