/* DeepStack's detection route, through which recorders use egret as their detector. */
#pragma once

#include "base/box.h"
#include "base/error.h"
#include "daemon/http/request.h"

#include <glib.h>
#include <uv.h>

/* Detects in single pictures that clients send, as `egret detect` does with the shipped model: one
 * at a time, off the loop and at low priority. It loads nothing before the first. For the loop's
 * thread. */

enum {
    IMAGE_DETECTOR_MAX_PIXELS = 4096 * 4096,
    IMAGE_DETECTOR_MAX_WAITING = 16,
};

typedef struct ImageDetector ImageDetector;

typedef enum {
    INSPECTED,
    INSPECTION_REFUSED /* the picture's fault */,
    INSPECTION_FAILED
} InspectionOutcome;

typedef struct {
    InspectionOutcome outcome;
    Error error; /* unless it was inspected; otherwise the rest */
    int width, height;
    const char *label;
    const Detection *detections; /* every candidate, most confident first */
    int count;
} ImageResult;

/* The inspection is lent. */
typedef void InspectionDone(void *data, const ImageResult *inspection);

/* Sends `wake` when image_detector_poll has something to do. */
ImageDetector *image_detector_new(uv_async_t *wake);

/* Pictures that are still waiting fail. */
void image_detector_free(ImageDetector *image_detector);

void image_detector_poll(ImageDetector *image_detector);

/* Keeps the file's bytes, and calls `done` some time after it has returned. False, with no call, if
 * too many are waiting. */
bool image_detector_submit(ImageDetector *image_detector, GBytes *file, InspectionDone *done,
                           void *data);

enum { DEEPSTACK_MAX_BODY = 8 << 20 };

Reply post_detection(const Request *request);

/* Makes DeepStack's error from the usual one. */
json_t *deepstack_format_error(const json_t *failure);
