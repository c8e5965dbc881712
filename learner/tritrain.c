#include "learner/tritrain.h"

#include <math.h>
#include <stdlib.h>

#include "learner/online.h"

/* What each member makes of one sample. */
typedef struct {
    Side of[COMMITTEE_SIZE];
} Opinions;

/* L_i: ambiguous samples that a member's two teachers agree on. */
typedef struct {
    int *samples;
    int count;
} Homework;

typedef struct {
    Member *committee;
    const Syllabus *syllabus;
    Opinions *on_anchors[SIDES];
    Opinions *on_ambiguous;
    Homework homework[COMMITTEE_SIZE];
    Precedent precedents[COMMITTEE_SIZE];
    Random *random;
    UpdateReport *report;
} Tuition;

static bool cancelled(const Syllabus *syllabus)
{
    return syllabus->cancel && atomic_load_explicit(syllabus->cancel, memory_order_relaxed);
}

static void judge(const Hypothesis *hypotheses, int m, float say, Cases cases, Opinions *opinions)
{
    for (int i = 0; i < cases.samples->count; i++) {
        float margin = hypotheses_margin(hypotheses, samples_at(cases.samples, i));
        opinions[i].of[m] = cases.priors[i] + say * margin > 0 ? OBJECT : BACKGROUND;
    }
}

static void poll_members(Tuition *tuition)
{
    const Syllabus *syllabus = tuition->syllabus;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        Hypothesis hypotheses[SELECTORS];
        member_hypotheses(&tuition->committee[m], hypotheses);
        for (Side side = BACKGROUND; side < SIDES; side++)
            judge(hypotheses, m, syllabus->say, syllabus->anchors[side], tuition->on_anchors[side]);
        judge(hypotheses, m, syllabus->say, syllabus->ambiguous, tuition->on_ambiguous);
    }
}

/* Whether the teachers of member m agree, and on what. */
static bool teachers_agree(Opinions opinions, int m, Side *label)
{
    *label = opinions.of[(m + 1) % COMMITTEE_SIZE];
    return *label == opinions.of[(m + 2) % COMMITTEE_SIZE];
}

/* MeasureError: how often the teachers are wrong when they agree. Half a mistake is added, since
 * line 11 divides by the error and a few hundred anchors cannot show that it is zero. */
static double measure_error(const Tuition *tuition, int m)
{
    int agreed = 0, wrong = 0;
    for (Side side = BACKGROUND; side < SIDES; side++) {
        for (int i = 0; i < tuition->syllabus->anchors[side].samples->count; i++) {
            Side label;
            if (teachers_agree(tuition->on_anchors[side][i], m, &label)) {
                agreed++;
                wrong += label != side;
            }
        }
    }
    return (wrong + 0.5) / (agreed + 1);
}

int tritrain_quota(Precedent *precedent, double error, int agreed)
{
    if (error >= precedent->error)
        return 0;

    double break_even = error / (precedent->error - error);
    if (precedent->size == 0)
        precedent->size = (int)floor(break_even + 1);
    if (precedent->size >= agreed)
        return 0;

    double wrong_before = precedent->error * precedent->size;
    if (error * agreed < wrong_before)
        return agreed;
    return precedent->size > break_even ? (int)ceil(wrong_before / error - 1) : 0;
}

/* Lines 4 to 11. */
static void set_homework(Tuition *tuition, int m, double error)
{
    Homework *homework = &tuition->homework[m];
    int agreed = 0;
    for (int i = 0; i < tuition->syllabus->ambiguous.samples->count; i++) {
        Side label;
        if (teachers_agree(tuition->on_ambiguous[i], m, &label))
            homework->samples[agreed++] = i;
    }
    random_shuffle(tuition->random, homework->samples, agreed);
    homework->count = tritrain_quota(&tuition->precedents[m], error, agreed);
}

/* Boosting carries on from the prior: a sample matters by how much the prior doubted its label. */
static float importance_of(float prior, Side label)
{
    return 2 / (1 + expf(label == OBJECT ? prior : -prior));
}

static void do_homework(Tuition *tuition, int m)
{
    const Syllabus *syllabus = tuition->syllabus;
    const Homework *homework = &tuition->homework[m];
    for (int n = 0; n < homework->count && !cancelled(syllabus); n++) {
        int i = homework->samples[n];
        Side label;
        teachers_agree(tuition->on_ambiguous[i], m, &label);
        member_learn(&tuition->committee[m], syllabus->window,
                     samples_at(syllabus->ambiguous.samples, i), label,
                     importance_of(syllabus->ambiguous.priors[i], label), tuition->random);
        *(label == OBJECT ? &tuition->report->positives : &tuition->report->negatives) += 1;
    }
}

/* Lines 3 to 15. Returns whether any member changed. */
static bool run_round(Tuition *tuition)
{
    double errors[COMMITTEE_SIZE];
    poll_members(tuition);
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        errors[m] = measure_error(tuition, m);
        tuition->report->errors[m] = (float)errors[m];
        set_homework(tuition, m, errors[m]);
    }

    bool changed = false;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        if (tuition->homework[m].count > 0) {
            do_homework(tuition, m);
            tuition->precedents[m] = (Precedent){errors[m], tuition->homework[m].count};
            changed = true;
        }
    }
    return changed;
}

/* Line 16: the member that gets its teachers' labels right most often. It is taken as a share: as
 * a count it would be the number of unanimous samples, the same for all three. */
static int choose_best(const Tuition *tuition)
{
    int best = 0;
    double highest = -1;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        int labelled = 0, right = 0;
        for (int i = 0; i < tuition->syllabus->ambiguous.samples->count; i++) {
            Side label;
            if (teachers_agree(tuition->on_ambiguous[i], m, &label)) {
                labelled++;
                right += tuition->on_ambiguous[i].of[m] == label;
            }
        }
        double share = labelled > 0 ? (double)right / labelled : 0;
        if (share > highest) {
            highest = share;
            best = m;
        }
    }
    return best;
}

bool tritrain(Member committee[COMMITTEE_SIZE], const Syllabus *syllabus, Random *random,
              UpdateReport *report)
{
    size_t ambiguous = (size_t)syllabus->ambiguous.samples->count;
    size_t background = (size_t)syllabus->anchors[BACKGROUND].samples->count;
    size_t objects = (size_t)syllabus->anchors[OBJECT].samples->count;
    Opinions *opinions = calloc(background + objects + ambiguous, sizeof *opinions);
    int *indices = calloc(COMMITTEE_SIZE * ambiguous + 1, sizeof *indices);
    bool ready = opinions && indices;
    if (ready) {
        Tuition tuition = {.committee = committee,
                           .syllabus = syllabus,
                           .on_anchors = {opinions, opinions + background},
                           .on_ambiguous = opinions + background + objects,
                           .random = random,
                           .report = report};
        for (size_t m = 0; m < COMMITTEE_SIZE; m++) {
            tuition.homework[m].samples = indices + m * ambiguous;
            tuition.precedents[m] = (Precedent){.error = 0.5, .size = 0};
        }
        while (run_round(&tuition) && !cancelled(syllabus))
            report->rounds++;
        report->chosen = choose_best(&tuition);
    }
    free(indices);
    free(opinions);
    return ready;
}
