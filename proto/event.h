/* An event: one confirmed track, from when it was first reported until it was last seen. */
#pragma once

#include <glib.h>

#include "config/settings.h"
#include "proto/json.h"

/* As 1896112800.250000-k3x9qa: the start, and six random characters against a stepping clock. */
enum { EVENT_ID_SIZE = 32 };

/* The best picture so far. */
typedef struct {
    GBytes *picture;   /* the whole frame as full-range JPEG, with nothing drawn; NULL for none */
    GBytes *thumbnail; /* a square around the object; there whenever the picture is */
    int64_t time;
    Box box; /* where the object was then; set even when there is no picture */
} Snapshot;

/* One state of an event. Once made it is immutable and counted, so threads may share it. */
typedef struct {
    char id[EVENT_ID_SIZE];
    const char *camera, *label; /* interned */
    int track;
    int64_t start, seen; /* first and latest detection; never out of order */
    bool ended;          /* and then `seen` is its end */
    float confidence;    /* the mean of its detections' so far */
    float top_score;     /* the highest of them; not stored */
    float score;         /* the latest */
    Box box;             /* the latest */
    int width, height;   /* of the camera's frame */
    bool stationary;
    bool false_positive;  /* the operator said so */
    bool disarmed;        /* its camera was, at this state; not stored */
    bool unstored;        /* announced before it was committed, so a kill could lose it */
    char **zones;         /* those it has entered, in that order; ended by NULL, or NULL for none */
    char **current_zones; /* likewise, those of them that it is in */
    Snapshot snapshot;
} Event;

/* What is announced of an event. A better snapshot has another `picture` pointer. */
typedef struct {
    EventChange change;
    Event *before, *after; /* the same, if it is new */
} EventMessage;

/* Copies the draft's zones and keeps its pictures. */
Event *event_new(const Event *draft);

/* A copy that has not ended. */
Event *event_as_open(const Event *event);

/* Both accept NULL. */
Event *event_keep(Event *event);
void event_release(Event *event);

/* {"id", "camera", "label", "track", "start", "end", "confidence", "zones", "time", "box", "width",
 * "height", "snapshot", "false_positive"}. The time and box are those of the snapshot, and the
 * caller says whether there is one, since a list of events is read without its pictures. */
json_t *event_to_json(const Event *event, bool has_snapshot);

/* {"type", "event"}, and "stored": false if the event is unstored. */
json_t *event_message_to_json(const EventMessage *message);

/* Adds that to a message in any format, which it returns. */
json_t *event_mark_unstored(json_t *message, const Event *event);

/* One point of a path: {"time", "confidence", "box"} */
json_t *point_to_json(int64_t time, const Detection *detection);

extern const char EVENT_CSV_HEADER[];

/* Appends a row by RFC 4180, in which a spreadsheet will take no name for a formula. */
void event_to_csv(const Event *event, bool has_snapshot, GString *csv);

/* Adds a comma, and a cell that a spreadsheet takes as text. */
void csv_append_text(GString *csv, const char *text);
