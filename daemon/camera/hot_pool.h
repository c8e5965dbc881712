/* The threads that analyse frames, each with a scanner of its own.
 *
 * A camera offers frames to its lane, which holds only the newest few. Lanes are served first come,
 * first served, a frame at a time and by one thread at a time, so a camera's frames stay in order
 * and each call of its work sees what the one before wrote. Nothing is allocated for a frame. */
#pragma once

#include "daemon/camera/still.h"
#include "detector/scanner.h"

/* Frames that may wait. With fewer, cameras whose key frames come together would lose frames though
 * the cores have time to spare. Each more adds a frame's delay when they have not. */
enum { LANE_DEPTH = 3 };

typedef struct HotPool HotPool;
typedef struct Lane Lane;

/* Runs on a hot thread, and must not block. It may keep the frame. */
typedef void LaneWork(void *data, Scanner *scanner, Still *frame);

HotPool *hot_pool_new(int threads, Error *error);

/* Every lane must be closed. Accepts NULL. */
void hot_pool_free(HotPool *pool);

/* How long the slowest thread has been on its present frame. Any thread. */
double hot_pool_busy_seconds(HotPool *pool);

/* Whether frames want half of the cores or more, which leaves the rest for decoding. Any thread,
 * without waiting. */
bool hot_pool_is_crowded(const HotPool *pool);

/* One thread at a time may use a lane. */
Lane *lane_open(HotPool *pool, LaneWork *work, void *data);

/* Takes the frame over. Returns true if it displaced the oldest, which was never analysed. */
bool lane_offer(Lane *lane, Still *frame);

/* Waits until the last frame offered has been analysed. */
void lane_drain(Lane *lane);

/* Drains it first. */
void lane_close(Lane *lane);
