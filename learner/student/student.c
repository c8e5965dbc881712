#include "learner/student/student.h"

#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/yield.h"
#include "learner/student/growth.h"

static const char EXAMPLES_FILE[] = "examples";

/* The file is some megabytes, so it is written ever more rarely, down to once in this long. */
enum { SAVE_MINUTES = 30 };

/* Cascades are grown again once they have made so many mistakes: objects under the first log odds,
 * and background over the second. */
enum { MISTAKES = 8 };
static const float SURE_OBJECT = 2;
static const float SURE_BACKGROUND = 0;

enum { MAX_SUBJECTS = 32 };

/* One label, by day or by night. */
typedef struct {
    const char *label;
    int light;
    int mistakes; /* since its cascades were last grown */
} Subject;

struct Student {
    const Model *model;
    StudentSettings settings;
    Random random;
    ExampleStore store;
    Subject subjects[MAX_SUBJECTS];
    int subject_count;
    int64_t first_track; /* added to this run's track ids, to tell them from earlier runs' */
    int64_t mined_frame; /* the number of the newest that the live cascades have searched */

    char *path; /* may be NULL */
    bool unsaved;
    int64_t began, save_due; /* monotonic microseconds */
};

/* ---- The file ---- */

static void load(Student *student)
{
    Error error;
    if (g_file_test(student->path, G_FILE_TEST_EXISTS) &&
        !example_store_load(&student->store, student->path, &error))
        log_line(LOG_WARNING, "%s: %s; going on without it, and it is %s", student->path,
                 error.message, files_set_aside(student->path) ? "set aside" : "left in place");
}

/* An old file is erased first if it holds what must not come back. */
static void save(Student *student, bool erase)
{
    if (!student->path || !student->unsaved)
        return;
    if (erase)
        remove(student->path);
    int64_t now = g_get_monotonic_time();
    student->save_due = now + MIN(now - student->began, SAVE_MINUTES * G_TIME_SPAN_MINUTE);
    Error error;
    student->unsaved = student->store.count > 0 &&
                       !((files_make_folder(student->settings.folder) ||
                          error_set(&error, "%s: %s", student->path, g_strerror(errno))) &&
                         example_store_save(&student->store, student->path, &error));
    if (student->unsaved)
        log_line(LOG_WARNING, "the examples would not survive a restart: %s", error.message);
}

Student *student_new(const Model *model, StudentSettings settings, int64_t newest)
{
    Student *student = calloc(1, sizeof *student);
    if (!student)
        return NULL;
    *student = (Student){model, settings, {settings.seed}, .began = g_get_monotonic_time()};
    if (settings.folder) {
        student->settings.folder = g_intern_string(settings.folder);
        student->path = g_build_filename(settings.folder, EXAMPLES_FILE, NULL);
        load(student);
    }
    student->store.newest = MAX(student->store.newest, newest);
    student->first_track = (int64_t)((uint64_t)student->store.newest << 32);
    return student;
}

void student_free(Student *student)
{
    if (!student)
        return;
    example_store_clear(&student->store);
    g_free(student->path);
    free(student);
}

void student_return_to(Student *student, int light, const LearnedCascades *live)
{
    int before = student->store.count;
    example_store_forget(&student->store, light, live->newest);
    student->subject_count = 0;
    student->unsaved |= student->store.count < before;
    save(student, true);
}

/* ---- An update ---- */

/* NULL if there is no room for another. */
static Subject *subject_for(Student *student, const char *label, int light)
{
    label = g_intern_string(label);
    Subject *subject = student->subjects, *end = subject + student->subject_count;
    while (subject < end && (subject->label != label || subject->light != light))
        subject++;
    if (subject < end)
        return subject;
    if (student->subject_count == MAX_SUBJECTS)
        return NULL;
    student->subject_count++;
    *subject = (Subject){label, light, 0};
    return subject;
}

static void count_mistakes(Student *student, const Samples *examples, int light,
                           const LearnedCascades *live)
{
    for (int i = 0; i < examples->count; i++) {
        const Example *example = (const Example *)samples_at(examples, i);
        Subject *subject = subject_for(student, example->label, light);
        if (!subject)
            continue;
        float log_odds = learned_log_odds(live, subject->label, example);
        subject->mistakes +=
            example->kind == OBJECT ? log_odds < SURE_OBJECT : log_odds > SURE_BACKGROUND;
    }
}

static bool store_examples(Student *student, const Samples *examples)
{
    for (int i = 0; i < examples->count; i++) {
        yield_point();
        Example example = *(const Example *)samples_at(examples, i);
        example.track += student->first_track;
        if (!example_store_add(&student->store, &example, &student->random))
            return false;
    }
    return true;
}

/* The live cascades search each kept frame once, so that a change of scene is noticed with nobody
 * there. */
static bool mine_new_kept_frames(Student *student, Miner *miner, const KeptFrameList *kept_frames,
                                 const LearnedCascades *live)
{
    for (int s = 0; s < kept_frames->count; s++) {
        const KeptFrame *kept = kept_frames->items[s];
        if (kept->number <= student->mined_frame)
            continue;
        student->mined_frame = kept->number;
        for (int i = 0; !kept->held_out && i < live->count; i++) {
            if (!miner_search(miner, &live->items[i], kept))
                return false;
        }
    }
    return true;
}

static bool study(Student *student, const Lesson *lesson, Miner *miner, LearnedCascades *live,
                  const atomic_bool *cancel, UpdateReport *report)
{
    if (!mine_new_kept_frames(student, miner, lesson->kept_frames, live))
        return false;
    count_mistakes(student, lesson->examples, lesson->light, live);
    count_mistakes(student, &miner->background, lesson->light, live);
    if (lesson->corrections_added)
        count_mistakes(student, lesson->corrected, lesson->light, live);
    Subject *own = subject_for(student, student->model->label, lesson->light);
    if (own && lesson->corrections_removed)
        own->mistakes = MISTAKES;
    Growth growth = {NULL,
                     lesson->light,
                     &student->store,
                     lesson->corrected,
                     lesson->kept_frames,
                     miner,
                     student->settings.tritrain,
                     cancel};
    if (!store_examples(student, lesson->examples) || !growth_store_mined(&growth))
        return false;

    UpdateOutcome *part = &report->parts[PART_STUDENT];
    *part = lesson->examples->count > 0 ? UPDATE_UNCHANGED : UPDATE_NO_SAMPLES;
    for (Subject *subject = student->subjects; subject < student->subjects + student->subject_count;
         subject++) {
        if (subject->light != lesson->light || subject->mistakes < MISTAKES)
            continue;
        UpdateOutcome outcome = UPDATE_UNPROVEN;
        growth.label = subject->label;
        if (kept_frames_suffice(lesson->kept_frames)) {
            if (!growth_run(&growth, live, &outcome, report))
                return false;
            subject->mistakes = 0;
        }
        if (outcome == UPDATE_KEPT)
            live->newest = student->store.newest;
        *part = *part == UPDATE_KEPT ? UPDATE_KEPT : outcome;
    }
    return true;
}

bool student_update(Student *student, const Lesson *lesson, LearnedCascades *live,
                    const atomic_bool *cancel, UpdateReport *report)
{
    omp_set_num_threads(1); /* of this thread; the learner's budget counts no others */
    int64_t newest = student->store.newest;
    Miner miner = {student->model,
                   scanner_new(),
                   &student->random,
                   {.size = sizeof(Example)},
                   {.size = sizeof(Example)}};
    bool done = miner.scanner && study(student, lesson, &miner, live, cancel, report);
    samples_release(&miner.unlabelled);
    samples_release(&miner.background);
    scanner_free(miner.scanner);

    student->unsaved |= student->store.newest > newest;
    if (g_get_monotonic_time() >= student->save_due)
        save(student, false);
    return done;
}
