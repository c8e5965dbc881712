#include "tracker/kalman.h"

#include <math.h>

#include "tracker/tuning.h"

/* A shrinking box that is not seen again must stay a box. */
static const float LEAST_HEIGHT = 4;

static float square(float value)
{
    return value * value;
}

static float reading(Box box, int which)
{
    return (float[]){box.x + box.w / 2, box.y + box.h / 2, box.h}[which];
}

static float reading_variance(float height, int which)
{
    return square(height * (which == HEIGHT ? HEIGHT_NOISE : CENTRE_NOISE));
}

static float speed_variance(float height, int which)
{
    return square(height * (float[]){SPEED_ACROSS, SPEED_DOWN, SPEED_OF_GROWTH}[which]);
}

static float height_of(const Kalman *kalman)
{
    return fmaxf(kalman->of[HEIGHT].position, LEAST_HEIGHT);
}

Kalman kalman_start(Box box)
{
    Kalman kalman = {.aspect = box.w / box.h};
    for (int i = 0; i < ESTIMATES; i++) {
        kalman.of[i] = (Estimate){.position = reading(box, i),
                                  .position_variance = reading_variance(box.h, i),
                                  .velocity_variance = speed_variance(box.h, i)};
    }
    return kalman;
}

/* Velocity is a random walk, so one long step is as uncertain as many short ones. */
void kalman_predict(Kalman *kalman, float seconds)
{
    float height = height_of(kalman), t = seconds;
    for (int i = 0; i < ESTIMATES; i++) {
        Estimate *e = &kalman->of[i];
        float drift = square(AGILITY) * speed_variance(height, i) * t;
        e->position += e->velocity * t;
        e->position_variance += t * (2 * e->covariance + t * (e->velocity_variance + drift / 3));
        e->covariance += t * (e->velocity_variance + drift / 2);
        e->velocity_variance += drift;
    }
}

void kalman_damp(Kalman *kalman, float seconds)
{
    kalman->of[DOWN].velocity *= expf(-seconds / SLOWING_SECONDS);
    kalman->of[HEIGHT].velocity *= expf(-seconds / SLOWING_SECONDS);
}

void kalman_correct(Kalman *kalman, Box box, float doubt)
{
    float height = height_of(kalman);
    for (int i = 0; i < ESTIMATES; i++) {
        Estimate *e = &kalman->of[i];
        float variance = e->position_variance + square(doubt) * reading_variance(height, i);
        float position_gain = e->position_variance / variance;
        float velocity_gain = e->covariance / variance;
        float innovation = reading(box, i) - e->position;
        e->position += position_gain * innovation;
        e->velocity += velocity_gain * innovation;
        e->velocity_variance -= velocity_gain * e->covariance;
        e->covariance *= 1 - position_gain;
        e->position_variance *= 1 - position_gain;
    }
}

float kalman_cost(const Kalman *kalman, Box box)
{
    float distance = 0, vagueness = 1;
    for (int i = 0; i < ESTIMATES; i++) {
        float noise = reading_variance(height_of(kalman), i);
        float variance = kalman->of[i].position_variance + noise;
        distance += square(reading(box, i) - kalman->of[i].position) / variance;
        vagueness *= variance / noise;
    }
    return (distance + logf(vagueness)) / 2;
}

float kalman_deviation(const Kalman *kalman, int which)
{
    return sqrtf(kalman->of[which].position_variance + reading_variance(height_of(kalman), which));
}

Box kalman_box(const Kalman *kalman)
{
    float height = height_of(kalman), width = height * kalman->aspect;
    return (Box){kalman->of[ACROSS].position - width / 2, kalman->of[DOWN].position - height / 2,
                 width, height};
}
