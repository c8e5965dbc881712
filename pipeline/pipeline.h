/* One camera's work, the same for `egret serve` and `egret detect`: scan a frame with the live
 * cascades, ask the teacher about what they leave unexplained, track and buffer samples of what was
 * detected, and learn new cascades from the buffer.
 *
 * Two threads may be inside a pipeline at once: one in pipeline_process (the analysis side) and one
 * in pipeline_update (the learner side). Either side may move between threads if the caller orders
 * its calls. The analysis side never waits for the learner. */
#pragma once

#include "learner/online/scene_learner.h"
#include "pipeline/analyser.h"

#define DEFAULT_THRESHOLD 0.7
#define DEFAULT_COMMITTEE COMMITTEE_MIXED
#define DEFAULT_VERIFY true
enum { DEFAULT_MIN_HEIGHT = 50, DEFAULT_UPDATE_INTERVAL = 100 };

typedef struct Pipeline Pipeline;

typedef struct {
    LearnerSettings scene_learner;
    int min_height;             /* pixels */
    bool min_height_is_default; /* so in a small picture the teacher may find shorter objects */
    bool verify;                /* HOG blocks revise each detection */
    bool track;                 /* frames are a video, and objects are followed through it */
    bool full_scan;             /* even with tracks, every window of every frame is scanned */
    Corrections *corrections;   /* those to start with, which it keeps; may be NULL */
    Network *teacher;           /* which it keeps; may be NULL */
    const char *labels;         /* to report, parted by commas; NULL for the model's own */
} PipelineSettings;

/* Whether a pipeline can be made with this `min_height`, and with these labels. */
bool pipeline_check(const Model *model, const PipelineSettings *settings, Error *error);
bool pipeline_check_labels(const Model *model, const PipelineSettings *settings, Error *error);

/* Whether it would ask a teacher. A model of a class other than people runs alone by default. */
bool pipeline_wants_teacher(const Model *model, const char *labels);

/* Borrows the model, which must outlive the pipeline and may serve many. */
Pipeline *pipeline_new(const Model *model, const PipelineSettings *settings, Error *error);

/* Learner side, or before either has started. The newest published. */
int pipeline_version(const Pipeline *pipeline);

/* Likewise; valid until the next command. */
const SceneModel *pipeline_scene_model(const Pipeline *pipeline);

/* Neither side may be running. Accepts NULL. */
void pipeline_free(Pipeline *pipeline);

/* Analysis side. The scanner is scratch memory. `seconds` is the frame's stream time and never
 * decreases. Samples are buffered only while `learning`. */
bool pipeline_process(Pipeline *pipeline, Scanner *scanner, const Frame *frame, double seconds,
                      bool learning, FrameAnalysis *analysis, Error *error);

/* Analysis side. While it is hurried, it follows tracks in every frame but looks for new objects in
 * fewer, which loses less than dropping frames would. */
void pipeline_hurry(Pipeline *pipeline, bool hurried);

/* Those that it reports. Any thread. */
const Labels *pipeline_labels(const Pipeline *pipeline);

/* Where pipeline_process leaves its queries, for another thread to serve; NULL if it has none. */
QuerySlot *pipeline_query_slot(const Pipeline *pipeline);

/* After pipeline_process, for a caller that has no such thread. In a video this answers the frame's
 * query, for use in the next frame. Without tracks it revises the frame's own analysis. */
bool pipeline_ask_teacher(Pipeline *pipeline, const Frame *frame, FrameAnalysis *analysis,
                          Error *error);

/* What the learner side can be asked to do. */
typedef enum {
    COMMAND_UPDATE,    /* train on the samples buffered since the last command */
    COMMAND_ROLL_BACK, /* to an earlier version */
    COMMAND_RESET,     /* forget everything but the corrections */
    COMMAND_CORRECT,   /* put the corrections that were last offered live */
} LearnerCommand;

/* Any thread. Keeps the corrections for the next COMMAND_CORRECT. */
void pipeline_offer(Pipeline *pipeline, Corrections *corrections);

/* Learner side. If the command changes the scene model or the corrections, publishes a new version
 * for the next frame. Returns within milliseconds once `cancel` is set; it may be NULL. */
bool pipeline_update(Pipeline *pipeline, LearnerCommand command, const atomic_bool *cancel,
                     UpdateReport *report, Error *error);
