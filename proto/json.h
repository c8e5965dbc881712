/* The JSON that egret writes. Every function returns a new reference, or NULL when out of memory.
 * Times are microseconds since 1970 in C, and RFC 3339 in UTC on the wire. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/box.h"
#include "base/error.h"
#include "learner/online/report.h"
#include "learner/scene/perspective.h"
#include "teacher/answer.h"

/* For json_dump*: one line, and numbers with no more digits than they were rounded to. */
enum { WIRE_FORMAT = JSON_COMPACT | JSON_REAL_PRECISION(15) };

/* Written as null. */
enum { NO_TIME = 0 };

/* The times that can be written: from just after NO_TIME to the end of the year 9999. */
#define EARLIEST_TIME INT64_C(1)
#define LATEST_TIME INT64_C(253402300799999999)

/* Which frame something was seen in, and by what. */
typedef struct {
    const char *camera;
    int64_t frame;  /* from 1 */
    int64_t time;   /* when it was analysed, or NO_TIME */
    double seconds; /* stream time */
    int model_version;
} FrameStamp;

typedef struct {
    int64_t time;                                    /* when it ended */
    int64_t frames, teacher_queries, queries_spared; /* of the camera, by then */
    double cpu_seconds;
    UpdateReport report;
} UpdateRecord;

typedef struct {
    double p50, p99; /* NaN if unknown */
} Percentiles;

/* A camera's CPU time in seconds. */
typedef struct {
    double ingest, analysis, learning, teacher;
} CpuSeconds;

typedef enum {
    CAMERA_CONNECTING, /* for the first time */
    CAMERA_ONLINE,
    CAMERA_OFFLINE, /* and trying again */
    CAMERA_ENDED,   /* a file that does not loop */
} CameraState;

extern const char *const CAMERA_STATE_NAMES[];

typedef struct {
    const char *name, *source;
    const char *label;    /* its model's; interned */
    const Labels *labels; /* that it reports */
    CameraState state;
    const char *error; /* NULL while all is well */
    int64_t frames, dropped, updates, teacher_queries, queries_spared;
    double agreement;
    int64_t last_frame_time;
    int width, height;
    double fps, threshold;
    Percentiles latency; /* seconds */
    CpuSeconds cpu;
    Method method;
    int model_version, update_interval, effective_interval;
    bool paused, detecting, armed;
} CameraStatus;

typedef enum {
    TEACHER_OFF,    /* none was wanted */
    TEACHER_ABSENT, /* there is no runtime */
    TEACHER_WORKING,
    TEACHER_OVERLOADED,
    TEACHER_HUNG, /* its last query has not returned, or failed */
    TEACHER_STATES,
} TeacherState;

extern const char *const TEACHER_STATE_NAMES[TEACHER_STATES];

typedef struct {
    TeacherState state;
    const char *reason;         /* NULL if it is working or off */
    const char *model, *device; /* the first is NULL without a network */
    const char *const *classes; /* likewise; ended by NULL */
    double cpu_budget, cpu_seconds;
    int64_t queries;
} TeacherStatus;

typedef struct {
    int added, removed, restarted; /* cameras */
    int retuned;                   /* cameras given new settings without touching the stream */
    bool needs_restart;            /* of the daemon, for some setting to take effect */
} ReloadSummary;

/* Paths and the messages that quote them may be any bytes; jansson refuses all but UTF-8. */
json_t *text_or_null(const char *text);

/* Of a list that is NULL, or ended by it. */
json_t *names_to_json(char *const *names);

json_t *confidence_to_json(float confidence);

/* Reads a request's body, or a file's. NULL unless it is an object. */
json_t *object_parse(const char *text, size_t length, Error *error);

/* The same, with a message that quotes none of it. */
json_t *secret_object_parse(const char *text, size_t length, Error *error);

/* Leaves `time` alone unless the text is one. One that could not be written becomes the nearest
 * that can, since clients send the years 1 and 9999 for an open end. */
bool time_from_text(const char *text, int64_t *time);

/* g_free it. */
char *time_to_text(int64_t time);

json_t *time_to_json(int64_t time);

/* {"x", "y", "w", "h"} */
json_t *box_to_json(Box box);

/* Filters compare with this, so that a confidence copied from an answer finds its detection. */
double confidence_as_written(float confidence);

/* {"camera", "frame", "time", "seconds", "model_version", "detections": [{"label", "confidence",
 * "track", "box"}]} */
json_t *frame_to_json(const FrameStamp *stamp, const Detection *detections, int count);

/* The fields of a frame and of one of its detections, in one object. */
json_t *detection_to_json(const FrameStamp *stamp, const Detection *detection);

json_t *update_to_json(const UpdateRecord *update);

/* {"base", "across", "down", "tolerance", "places": [{"x", "y", "height"}]}; null while unknown. */
json_t *perspective_to_json(const Perspective *perspective);

json_t *camera_to_json(const CameraStatus *status);

json_t *teacher_to_json(const TeacherStatus *status);

json_t *reload_to_json(const ReloadSummary *summary);

/* {"error": {"code", "message"}} */
json_t *error_to_json(const char *code, const char *message);
