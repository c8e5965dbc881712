/* The threads that analyse frames, each with a scanner of its own.
 *
 * A camera offers frames to its frame queue, which holds only the newest few. Queues are served
 * first come, first served, a frame at a time and by one thread at a time, so a camera's frames
 * stay in order and each call of its work sees what the one before wrote. Nothing is allocated for
 * a frame. */
#pragma once

#include "detector/scanner.h"
#include "media/video/source.h"

/* Frames that may wait. With fewer, cameras whose key frames come together would lose frames though
 * the cores have time to spare. Each more adds a frame's delay when they have not. */
enum { FRAME_QUEUE_DEPTH = 3 };

typedef struct AnalysisPool AnalysisPool;
typedef struct FrameQueue FrameQueue;

/* Runs on an analysis thread, and must not block. It may keep the frame. Returns whether anything
 * is happening in it. */
typedef bool FrameHandler(void *data, Scanner *scanner, FrameRef *frame);

AnalysisPool *analysis_pool_new(int threads, Error *error);

/* Every queue must be closed. Accepts NULL. */
void analysis_pool_free(AnalysisPool *pool);

/* How long the slowest thread has been on its present frame. Any thread. */
double analysis_pool_busy_seconds(AnalysisPool *pool);

/* Whether frames want half of the cores or more, which leaves the rest for decoding. Any thread,
 * without waiting. */
bool analysis_pool_is_crowded(const AnalysisPool *pool);

/* Whether so many frames wait that the cores have no time to spare. Likewise. */
bool analysis_pool_is_behind(const AnalysisPool *pool);

/* One thread at a time may use a frame queue. */
FrameQueue *frame_queue_open(AnalysisPool *pool, FrameHandler *work, void *data);

/* Takes the frame over. Returns true if it displaced the oldest, which was never analysed. */
bool frame_queue_offer(FrameQueue *queue, FrameRef *frame);

/* What load_shedding.h said of the last offer. */
bool frame_queue_should_skip(const FrameQueue *queue);

/* Waits until the last frame offered has been analysed. */
void frame_queue_drain(FrameQueue *queue);

/* Drains it first. */
void frame_queue_close(FrameQueue *queue);
