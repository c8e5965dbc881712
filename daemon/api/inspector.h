/* Detects in single pictures that clients send, as `egret detect` does with the shipped model: one
 * at a time, off the loop and at low priority. It loads nothing before the first. For the loop's
 * thread. */
#pragma once

#include <glib.h>
#include <uv.h>

#include "detector/box.h"
#include "detector/error.h"

enum {
    INSPECTOR_MAX_PIXELS = 4096 * 4096,
    INSPECTOR_MAX_WAITING = 16,
};

typedef struct Inspector Inspector;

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
} Inspection;

/* The inspection is lent. */
typedef void InspectionDone(void *data, const Inspection *inspection);

/* Sends `wake` when inspector_poll has something to do. */
Inspector *inspector_new(uv_async_t *wake);

/* Pictures that are still waiting fail. */
void inspector_free(Inspector *inspector);

void inspector_poll(Inspector *inspector);

/* Keeps the file's bytes, and calls `done` some time after it has returned. False, with no call, if
 * too many are waiting. */
bool inspector_submit(Inspector *inspector, GBytes *file, InspectionDone *done, void *data);
