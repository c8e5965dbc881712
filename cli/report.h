/* Everything that a command writes about a run over an input: the boxes of each frame, the frames
 * with outlines drawn on them, its progress, and its counts and times.
 *
 * The path of --annotate says how to write the frames:
 *
 *   a folder, or a name with no ending   a JPEG for each frame, named by its number
 *   .jpg, .png                           one image, for an input that is one
 *   anything else                        a video */
#pragma once

#include "cli/input.h"
#include "cli/output.h"
#include "media/image/draw.h"
#include "media/video/writer.h"
#include "proto/json.h"

enum { FORMAT_JSONL, FORMAT_MOT };

extern const char *const FORMAT_NAMES[];

/* The targets of --format, --output, --annotate, --stats and --export. Each path may be NULL. */
typedef struct {
    int format;
    const char *output, *annotate, *stats;
    const char *export; /* checked here, and the caller's to write */
} ReportOptions;

/* A zeroed Report may be closed. */
typedef struct {
    ReportOptions options;
    Output output; /* opened with the first frame, so a failed start leaves the file alone */
    bool annotates_to_folder;
    VideoWriter *video_writer; /* NULL unless it annotates to a video */
    ProgressBar progress_bar;
    json_int_t frames;

    /* The caller's to add to. */
    json_int_t updates, teacher_queries;
    double analysis_seconds, update_seconds, teacher_seconds;
} Report;

/* Checks that every path can be written, and is not another of them, the input or `also_read`,
 * which may be NULL. */
bool report_open(Report *report, const ReportOptions *options, const Input *input,
                 const char *also_read, Error *error);

/* Once for each frame. `model_version` is for JSON. */
bool report_boxes(Report *report, const InputFrame *frame, int model_version,
                  const Detection *detections, int count, Error *error);

/* Does nothing without --annotate. */
bool report_outlines(Report *report, const InputFrame *frame, const Outline *outlines, int count,
                     Error *error);

/* As output_close. Writes the stats if all is well; the video stays playable even if not. */
bool report_close(Report *report, bool succeeded, Error *error);
