#include "pipeline/student_feed.h"

#include <stdlib.h>

#include "learner/student/example.h"
#include "learner/student/student.h"
#include "pipeline/corrections/examples.h"

/* The most that one update takes. */
enum { NEW_EXAMPLES = 192, NEW_STATIC_EVIDENCE = 32 };

struct StudentFeed {
    ExampleCollector collector;

    /* The learner side's. */
    Student *student;
    bool without[PARTS];
    int last_correction[LIGHTS], corrections_removed[LIGHTS]; /* at the last update */
};

StudentFeed *student_feed_new(const Model *model, const LearnerSettings *settings,
                              const SceneModel *live)
{
    StudentFeed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return NULL;
    for (Part part = 0; part < PARTS; part++)
        feed->without[part] = settings->without[part];
    uint64_t seed = (uint64_t)settings->seed;
    ExampleCollector *collector = &feed->collector;
    *collector = (ExampleCollector){
        .model = model,
        .examples = reservoir_new(sizeof(Example), NEW_EXAMPLES),
        .static_evidence = reservoir_new(sizeof(StaticEvidence), NEW_STATIC_EVIDENCE),
        .kept_frames = calloc(1, sizeof(KeptFrames)),
        .random = random_branch(seed, 0),
    };
    feed->student = student_new(
        model, (StudentSettings){settings->folder, !settings->without_tritraining, seed},
        MAX(live->in[LIGHT_DAY].learned.newest, live->in[LIGHT_NIGHT].learned.newest));
    if (collector->examples && collector->static_evidence && collector->kept_frames &&
        feed->student)
        return feed;
    student_feed_free(feed);
    return NULL;
}

void student_feed_free(StudentFeed *feed)
{
    if (!feed)
        return;
    student_free(feed->student);
    free(feed->collector.kept_frames);
    reservoir_free(feed->collector.static_evidence);
    reservoir_free(feed->collector.examples);
    free(feed);
}

ExampleCollector *student_feed_collector(StudentFeed *feed)
{
    return &feed->collector;
}

static UpdateOutcome learn_static_objects(StudentFeed *feed, Light light, StaticObjects *objects)
{
    const Samples *evidence = reservoir_take(feed->collector.static_evidence, (int)light);
    if (evidence->count == 0 || feed->without[PART_STATIC])
        return UPDATE_NO_SAMPLES;
    bool changed = false;
    for (int i = 0; i < evidence->count; i++)
        changed |= static_objects_learn(objects, *(const StaticEvidence *)samples_at(evidence, i));
    return changed ? UPDATE_KEPT : UPDATE_UNCHANGED;
}

static bool learn_cascades(StudentFeed *feed, Light light, const Corrections *corrections,
                           LearnedCascades *learned, const atomic_bool *cancel,
                           UpdateReport *report)
{
    ExampleCollector *collector = &feed->collector;
    Samples corrected = {.size = sizeof(Example)};
    KeptFrameList kept_frames = kept_frames_borrow(collector->kept_frames, (int)light);
    int last_correction = corrections ? corrections->last_id : 0;
    int removed = corrections ? corrections->last_id - corrections->count : 0;
    Lesson lesson = {(int)light,
                     reservoir_take(collector->examples, (int)light),
                     &corrected,
                     last_correction > feed->last_correction[light],
                     removed > feed->corrections_removed[light] && feed->last_correction[light] > 0,
                     &kept_frames};
    feed->last_correction[light] = last_correction;
    feed->corrections_removed[light] = removed;
    report->samples += lesson.examples->count;
    bool done = corrections_examples(corrections, collector->model, &corrected) &&
                student_update(feed->student, &lesson, learned, cancel, report);
    kept_frames_return(collector->kept_frames, &kept_frames);
    reservoir_done(collector->examples);
    samples_release(&corrected);
    return done;
}

bool student_feed_update(StudentFeed *feed, SceneLearner *scene_learner, Light light,
                         const Corrections *corrections, const atomic_bool *cancel,
                         UpdateReport *report)
{
    if (report->outcome == UPDATE_CANCELLED)
        return true;
    SceneModel candidate = scene_model_keep(scene_learner_model(scene_learner));
    LightModel *light_model = &candidate.in[light];
    report->parts[PART_STATIC] = learn_static_objects(feed, light, &light_model->static_objects);
    bool done = feed->without[PART_STUDENT] ||
                learn_cascades(feed, light, corrections, &light_model->learned, cancel, report);
    if (report->parts[PART_STATIC] == UPDATE_KEPT || report->parts[PART_STUDENT] == UPDATE_KEPT) {
        scene_learner_adopt(scene_learner, &candidate);
        report->outcome = UPDATE_KEPT;
    }
    scene_model_release(&candidate);
    return done;
}

void student_feed_return_to(StudentFeed *feed, const SceneModel *live)
{
    ExampleCollector *collector = &feed->collector;
    reservoir_take(collector->examples, LIGHTS);
    reservoir_take(collector->static_evidence, LIGHTS);
    kept_frames_discard(collector->kept_frames);

    for (Light light = 0; light < LIGHTS; light++) {
        feed->last_correction[light] = 0;
        student_return_to(feed->student, (int)light, &live->in[light].learned);
    }
}
