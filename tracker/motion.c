#include "tracker/motion.h"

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

static float height_of(const Motion *motion)
{
    return fmaxf(motion->of[HEIGHT].position, LEAST_HEIGHT);
}

Motion motion_start(Box box)
{
    Motion motion = {.aspect = box.w / box.h};
    for (int i = 0; i < ESTIMATES; i++) {
        motion.of[i] = (Estimate){.position = reading(box, i),
                                  .position_variance = reading_variance(box.h, i),
                                  .velocity_variance = speed_variance(box.h, i)};
    }
    return motion;
}

/* Velocity is a random walk, so one long step is as uncertain as many short ones. */
void motion_predict(Motion *motion, float seconds)
{
    float height = height_of(motion), t = seconds;
    for (int i = 0; i < ESTIMATES; i++) {
        Estimate *e = &motion->of[i];
        float drift = square(AGILITY) * speed_variance(height, i) * t;
        e->position += e->velocity * t;
        e->position_variance += t * (2 * e->covariance + t * (e->velocity_variance + drift / 3));
        e->covariance += t * (e->velocity_variance + drift / 2);
        e->velocity_variance += drift;
    }
}

void motion_slow(Motion *motion, float seconds)
{
    motion->of[DOWN].velocity *= expf(-seconds / SLOWING_SECONDS);
    motion->of[HEIGHT].velocity *= expf(-seconds / SLOWING_SECONDS);
}

void motion_correct(Motion *motion, Box box, float doubt)
{
    float height = height_of(motion);
    for (int i = 0; i < ESTIMATES; i++) {
        Estimate *e = &motion->of[i];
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

float motion_surprise(const Motion *motion, Box box)
{
    float distance = 0, vagueness = 1;
    for (int i = 0; i < ESTIMATES; i++) {
        float noise = reading_variance(height_of(motion), i);
        float variance = motion->of[i].position_variance + noise;
        distance += square(reading(box, i) - motion->of[i].position) / variance;
        vagueness *= variance / noise;
    }
    return (distance + logf(vagueness)) / 2;
}

float motion_deviation(const Motion *motion, int which)
{
    return sqrtf(motion->of[which].position_variance + reading_variance(height_of(motion), which));
}

Box motion_box(const Motion *motion)
{
    float height = height_of(motion), width = height * motion->aspect;
    return (Box){motion->of[ACROSS].position - width / 2, motion->of[DOWN].position - height / 2,
                 width, height};
}
