/* How well tracks follow people: MOTA (Bernardin and Stiefelhagen, "Evaluating Multiple Object
 * Tracking Performance: The CLEAR MOT Metrics", 2008) and IDF1 (Ristani and others, "Performance
 * Measures and a Data Set for Multi-Target, Multi-Camera Tracking", 2016).
 *
 * Unlike eval_detections.h it excuses nothing for being small or hidden, so `min_height` plays no
 * part. It leaves out rows with no track, true ones whose confidence is not above zero, and all but
 * the last of a track's rows in one frame. */
#pragma once

#include "dataset/eval_detections.h"

/* A rate of 1 is perfect. */
typedef struct {
    double mota; /* may be below zero */
    double idf1;
    int switches;
    int people, tracks; /* if either is zero, the rest means nothing */
} TrackScore;

/* The rows may be in any order. With a `last` of 0, tracks after the truth ends count in
 * `tracks` alone. Fails only when out of memory, which grows with the rows and the pairs of
 * them that overlap. */
bool eval_tracks(MotRows truth, MotRows found, const EvalSettings *settings, TrackScore *score,
                 Error *error);
