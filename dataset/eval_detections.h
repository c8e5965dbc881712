/* How good a detector is, by the Caltech protocol (Dollar, Wojek, Schiele and Perona, "Pedestrian
 * Detection: An Evaluation of the State of the Art", 2012).
 *
 * Boxes are brought to one aspect ratio and matched greedily, most confident first. A true box that
 * is too small, mostly hidden or flagged is an ignore region: a detection on it counts neither
 * way. */
#pragma once

#include "base/error.h"
#include "dataset/mot.h"

#include <stdio.h>

typedef struct {
    int first, last;  /* frames; a last of 0 means the last that has a true box */
    float min_height; /* pixels */
    float aspect;     /* width over height; 0 keeps the widths */
} EvalSettings;

/* Two boxes match from this intersection over union. */
#define MIN_IOU 0.5f

/* The box as it is compared, at the settings' aspect. */
Box score_box(const MotRow *row, float aspect);

/* What one threshold achieves. */
typedef struct {
    double false_per_frame;
    double miss_rate;
} OperatingPoint;

/* Rates are in 0..1. */
typedef struct {
    double log_average_miss_rate; /* over nine points from 0.01 to 1 false positives a frame */
    double miss_rate_at_one;      /* at one false positive a frame */
    double average_precision;
    double precision, recall, f1; /* with no threshold applied */
    int frames;
    int boxes;             /* true ones that count */
    OperatingPoint *curve; /* one for each hit, as the threshold falls */
    int hits;
} DetectionScore;

/* The rows may be in any order. Fails if no true box counts. */
bool eval_detections(MotRows truth, MotRows found, const EvalSettings *settings,
                     DetectionScore *score, Error *error);

/* Frees the curve. */
void detection_score_clear(DetectionScore *score);

/* Writes SVG: miss rate against false positives per image, both on logarithmic axes. The caller
 * checks the file for errors. */
void det_curve_write(FILE *file, const DetectionScore *score);
