#include "pipeline/pipeline.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/profile.h"
#include "detector/square_pixels.h"
#include "pipeline/autolabel.h"
#include "pipeline/queries/single_image.h"
#include "pipeline/reservoir.h"
#include "pipeline/student_feed.h"
#include "teacher/class_names.h"

/* The reservoirs: one of samples for each auto-label, and then this one. */
enum { HEIGHT_SAMPLES = AUTO_LABELS, RESERVOIRS };

enum { RESERVOIR_CAPACITY = 128 };

/* The tag of what holds in any light. */
enum { ANY_LIGHT = LIGHTS };

struct Pipeline {
    const Window *window;
    bool autolabel, track;
    Labels labels;
    ImageTeacher teacher; /* with no slot if there is none */

    /* Between the sides. */
    Reservoir *reservoirs[RESERVOIRS];
    _Atomic Light light; /* of the newest samples; may change while they are taken */
    StudentFeed *feed;   /* NULL without auto-labels */
    ModelSwap swap;
    _Atomic(Corrections *) offered; /* taken by the learner, unless newer ones replace them first */

    /* The analysis side's. */
    Analyser *analyser;
    Buffer square_pixels;

    /* The learner side's. */
    SceneLearner *scene_learner;
    Corrections *corrections; /* may be NULL */
};

bool pipeline_check(const Model *model, const PipelineSettings *settings, Error *error)
{
    int limit = scanner_height_limit(&model->cascade->window);
    return settings->min_height >= limit ||
           error_set(error,
                     "a minimum height of %d is too small: this model finds nothing below "
                     "%d pixels",
                     settings->min_height, limit);
}

bool pipeline_wants_teacher(const Model *model, const char *labels)
{
    return labels || g_str_equal(model->label, "person");
}

/* Gives the labels to report, and those of them that the teacher knows. */
static bool choose_labels(const Model *model, const PipelineSettings *settings, Labels *reported,
                          Labels *asked, Error *error)
{
    const char *own = g_intern_string(model->label);
    const char *const *classes =
        settings->teacher && pipeline_wants_teacher(model, settings->labels)
            ? network_classes(settings->teacher)
            : NULL;
    *reported = (Labels){{own}, 1};
    if (settings->labels && !labels_parse(settings->labels, own, classes, reported, error))
        return false;
    *asked = (Labels){0};
    for (int i = 0; classes && i < reported->count; i++) {
        if (g_strv_contains(classes, reported->names[i]))
            asked->names[asked->count++] = reported->names[i];
    }
    return true;
}

bool pipeline_check_labels(const Model *model, const PipelineSettings *settings, Error *error)
{
    return choose_labels(model, settings, &(Labels){0}, &(Labels){0}, error);
}

static bool publish(Pipeline *pipeline)
{
    return model_swap_publish(&pipeline->swap, scene_learner_model(pipeline->scene_learner),
                              pipeline->corrections,
                              scene_learner_version(pipeline->scene_learner));
}

static bool initialise(Pipeline *pipeline, const Model *model, PipelineSettings settings,
                       Error *error)
{
    /* The paper's method has no auto-labels, and they and the foreground prior need tracks. */
    pipeline->autolabel = settings.track && settings.scene_learner.method == METHOD_SCENE;
    if (!pipeline->autolabel)
        settings.scene_learner.committee_kind = COMMITTEE_STUMPS;
    ImageTeacher *teacher = &pipeline->teacher;
    if (!choose_labels(model, &settings, &pipeline->labels, &teacher->labels, error))
        return false;
    teacher->network = settings.teacher;
    teacher->slot = teacher->labels.count > 0 ? query_slot_new(settings.teacher) : NULL;
    teacher->min_height = settings.min_height;
    pipeline->track = settings.track;

    pipeline->window = &model->cascade->window;
    pipeline->corrections = corrections_keep(settings.corrections);
    pipeline->scene_learner = scene_learner_new(model, &settings.scene_learner, error);
    if (!pipeline->scene_learner)
        return false;

    for (int r = 0; r < RESERVOIRS; r++) {
        pipeline->reservoirs[r] = reservoir_new(
            r == HEIGHT_SAMPLES ? (int)sizeof(HeightSample) : batch_sample_size(pipeline->window),
            RESERVOIR_CAPACITY);
        if (!pipeline->reservoirs[r])
            return error_no_memory(error);
    }
    if (pipeline->autolabel) {
        pipeline->feed =
            student_feed_new(model, &settings.scene_learner, pipeline_scene_model(pipeline));
        if (!pipeline->feed)
            return error_no_memory(error);
    }
    pipeline->analyser = analyser_new(
        model, (AnalyserSettings){
                   .min_height = settings.min_height,
                   .min_height_is_default = settings.min_height_is_default,
                   .verify = settings.verify,
                   .track = settings.track,
                   .selective = settings.track && !settings.full_scan,
                   .autolabel = pipeline->autolabel,
                   .labels = pipeline->labels,
                   .collector = pipeline->feed ? student_feed_collector(pipeline->feed) : NULL,
                   .network = teacher->network,
                   .slot = teacher->slot,
                   .teacher_labels = teacher->labels,
               });
    return (pipeline->analyser && publish(pipeline)) || error_no_memory(error);
}

Pipeline *pipeline_new(const Model *model, const PipelineSettings *settings, Error *error)
{
    if (!pipeline_check(model, settings, error))
        return NULL;

    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline ? initialise(pipeline, model, *settings, error) : error_no_memory(error))
        return pipeline;
    pipeline_free(pipeline);
    return NULL;
}

int pipeline_version(const Pipeline *pipeline)
{
    return scene_learner_version(pipeline->scene_learner);
}

const SceneModel *pipeline_scene_model(const Pipeline *pipeline)
{
    return scene_learner_model(pipeline->scene_learner);
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    model_swap_clear(&pipeline->swap);
    analyser_free(pipeline->analyser);
    buffer_release(&pipeline->square_pixels);
    query_slot_release(pipeline->teacher.slot);
    for (int r = 0; r < RESERVOIRS; r++)
        reservoir_free(pipeline->reservoirs[r]);
    student_feed_free(pipeline->feed);
    scene_learner_free(pipeline->scene_learner);
    corrections_release(pipeline->offered);
    corrections_release(pipeline->corrections);
    free(pipeline);
}

/* ---- The analysis side ---- */

static void buffer_samples(Pipeline *pipeline, Scanner *scanner, const FrameAnalysis *analysis)
{
    stage_enter(STAGE_BUFFERING);
    atomic_store(&pipeline->light, analysis->light);
    const AutoLabels *auto_labels = analysis->auto_labels;
    for (int i = 0; i < auto_labels->window_count; i++) {
        const LabelledWindow *labelled = &auto_labels->windows[i];
        Reservoir *reservoir = pipeline->reservoirs[labelled->label];
        uint8_t *sample = reservoir_offer(reservoir, analysis->light);
        if (sample) {
            scanner_cut(scanner, pipeline->window, labelled->position, sample);
            *batch_foreground(pipeline->window, sample) = labelled->foreground;
            reservoir_commit(reservoir);
        }
    }
    for (int i = 0; i < auto_labels->height_count; i++) {
        uint8_t *slot = reservoir_offer(pipeline->reservoirs[HEIGHT_SAMPLES], ANY_LIGHT);
        if (slot) {
            memcpy(slot, &auto_labels->heights[i], sizeof(HeightSample));
            reservoir_commit(pipeline->reservoirs[HEIGHT_SAMPLES]);
        }
    }
}

bool pipeline_process(Pipeline *pipeline, Scanner *scanner, const Frame *frame, double seconds,
                      bool learning, FrameAnalysis *analysis, Error *error)
{
    Frame square;
    if (!frame_square_pixels(frame, &pipeline->square_pixels, &square) ||
        !analyser_process(pipeline->analyser, scanner, model_swap_newest(&pipeline->swap), &square,
                          seconds, learning, analysis))
        return error_no_memory(error);
    if (learning)
        buffer_samples(pipeline, scanner, analysis);
    for (int i = 0; i < analysis->count; i++)
        analysis->detections[i].box = box_stretched(analysis->detections[i].box, &square, frame);
    return true;
}

void pipeline_hurry(Pipeline *pipeline, bool hurried)
{
    analyser_hurry(pipeline->analyser, hurried);
}

const Labels *pipeline_labels(const Pipeline *pipeline)
{
    return &pipeline->labels;
}

QuerySlot *pipeline_query_slot(const Pipeline *pipeline)
{
    return pipeline->teacher.slot;
}

bool pipeline_ask_teacher(Pipeline *pipeline, const Frame *frame, FrameAnalysis *analysis,
                          Error *error)
{
    if (!pipeline->teacher.slot)
        return true;
    if (pipeline->track)
        return query_slot_serve(pipeline->teacher.slot, error);
    analysis->count = image_teacher_revise(&pipeline->teacher, frame, analysis->detections,
                                           analysis->count, error);
    return analysis->count >= 0;
}

/* ---- The learner side ---- */

void pipeline_offer(Pipeline *pipeline, Corrections *corrections)
{
    corrections_release(atomic_exchange(&pipeline->offered, corrections_keep(corrections)));
}

static UpdateOutcome take_corrections(Pipeline *pipeline)
{
    Corrections *offered = atomic_exchange(&pipeline->offered, NULL);
    if (!offered)
        return UPDATE_UNCHANGED;
    corrections_release(pipeline->corrections);
    pipeline->corrections = offered;
    return UPDATE_CORRECTED;
}

static bool learn(Pipeline *pipeline, const atomic_bool *cancel, UpdateReport *report)
{
    Light light = atomic_load(&pipeline->light);
    TrainingBatch batch = {.autolabel = pipeline->autolabel};
    for (AutoLabel v = 0; v < AUTO_LABELS; v++)
        batch.of[v] = reservoir_take(pipeline->reservoirs[v], light);
    const Samples *height_samples = reservoir_take(pipeline->reservoirs[HEIGHT_SAMPLES], ANY_LIGHT);

    return scene_learner_update(pipeline->scene_learner, light, &batch, height_samples, cancel,
                                report) &&
           (!pipeline->feed || student_feed_update(pipeline->feed, pipeline->scene_learner, light,
                                                   pipeline->corrections, cancel, report));
}

/* Discards the buffered samples, since they predate the command. */
static UpdateOutcome run_command(Pipeline *pipeline, LearnerCommand command)
{
    for (int r = 0; r < RESERVOIRS; r++)
        reservoir_take(pipeline->reservoirs[r], ANY_LIGHT);
    if (command == COMMAND_CORRECT)
        return take_corrections(pipeline);
    bool changed = command == COMMAND_RESET ? scene_learner_reset(pipeline->scene_learner)
                                            : scene_learner_roll_back(pipeline->scene_learner);
    if (pipeline->feed && (changed || command == COMMAND_RESET))
        student_feed_return_to(pipeline->feed, pipeline_scene_model(pipeline));
    if (!changed)
        return UPDATE_UNCHANGED;
    return command == COMMAND_RESET ? UPDATE_RESET : UPDATE_ROLLED_BACK;
}

bool pipeline_update(Pipeline *pipeline, LearnerCommand command, const atomic_bool *cancel,
                     UpdateReport *report, Error *error)
{
    if (command != COMMAND_UPDATE)
        *report = update_report(run_command(pipeline, command));
    else if (!learn(pipeline, cancel, report))
        return error_no_memory(error);

    for (int r = 0; r < RESERVOIRS; r++)
        reservoir_done(pipeline->reservoirs[r]);
    if (update_went_live(report->outcome)) {
        /* Written first, so that no version that anyone has seen is lost to a crash. */
        scene_learner_commit(pipeline->scene_learner);
        if (!publish(pipeline))
            return error_no_memory(error);
    }
    report->model_version = pipeline_version(pipeline);
    return true;
}
