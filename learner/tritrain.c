#include "learner/tritrain.h"

#include <math.h>
#include <stdlib.h>

/* What each member makes of each of some cases. */
typedef struct {
    Cases cases;
    Side *of[COMMITTEE_SIZE];
} Poll;

/* L_i: ambiguous samples that a member's two teachers agree on. */
typedef struct {
    Ruling *rulings;
    int count;
} Homework;

enum { AMBIGUOUS = SIDES, POLLS }; /* after the anchors of each side */

typedef struct {
    Committee *committee;
    Poll polls[POLLS];
    Homework homework[COMMITTEE_SIZE];
    Precedent precedents[COMMITTEE_SIZE];
    const atomic_bool *cancel;
    Random *random;
    UpdateReport *report;
} Tuition;

static int poll_size(const Poll *poll)
{
    return poll->cases.samples->count;
}

static bool poll_member(Tuition *tuition, int m)
{
    for (Poll *poll = tuition->polls; poll < tuition->polls + POLLS; poll++) {
        if (!committee_judge(tuition->committee, m, poll->cases, poll->of[m]))
            return false;
    }
    return true;
}

/* Whether the teachers of member m agree on case i, and on what. */
static bool teachers_agree(const Poll *poll, int i, int m, Side *label)
{
    *label = poll->of[(m + 1) % COMMITTEE_SIZE][i];
    return *label == poll->of[(m + 2) % COMMITTEE_SIZE][i];
}

/* MeasureError: how often the teachers are wrong when they agree. Half a mistake is added, since
 * line 11 divides by the error and a few hundred anchors cannot show that it is zero. */
static double measure_error(const Tuition *tuition, int m)
{
    int agreed = 0, wrong = 0;
    for (Side side = BACKGROUND; side < SIDES; side++) {
        for (int i = 0; i < poll_size(&tuition->polls[side]); i++) {
            Side label;
            if (teachers_agree(&tuition->polls[side], i, m, &label)) {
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
    const Poll *ambiguous = &tuition->polls[AMBIGUOUS];
    Ruling *rulings = tuition->homework[m].rulings;
    int agreed = 0;
    for (int i = 0; i < poll_size(ambiguous); i++) {
        Side label;
        if (!teachers_agree(ambiguous, i, m, &label))
            continue;
        /* Shuffled as they come, so that the first few are a random subsample. */
        int place = random_below(tuition->random, agreed + 1);
        rulings[agreed++] = rulings[place];
        rulings[place] = (Ruling){i, label};
    }
    tuition->homework[m].count = tritrain_quota(&tuition->precedents[m], error, agreed);
}

/* Line 14. */
static bool do_homework(Tuition *tuition, int m, double error)
{
    const Homework *homework = &tuition->homework[m];
    rulings_count(homework->rulings, homework->count, tuition->report);
    tuition->precedents[m] = (Precedent){error, homework->count};
    return committee_teach(tuition->committee, m, tuition->polls[AMBIGUOUS].cases,
                           homework->rulings, homework->count, tuition->random, tuition->cancel) &&
           poll_member(tuition, m);
}

/* Lines 2 to 16. */
static bool repeat_until_settled(Tuition *tuition)
{
    for (bool changed = true; changed && !is_cancelled(tuition->cancel);) {
        double errors[COMMITTEE_SIZE];
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            errors[m] = measure_error(tuition, m);
            tuition->report->errors[m] = (float)errors[m];
            set_homework(tuition, m, errors[m]);
        }

        changed = false;
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            if (tuition->homework[m].count == 0)
                continue;
            if (!do_homework(tuition, m, errors[m]))
                return false;
            changed = true;
        }
        tuition->report->rounds += changed;
    }
    return true;
}

/* Line 16: the member that gets its teachers' labels right most often. It is taken as a share: as
 * a count it would be the number of unanimous samples, the same for all three. */
static int choose_best(const Tuition *tuition)
{
    const Poll *ambiguous = &tuition->polls[AMBIGUOUS];
    int best = 0;
    double highest = -1;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        int labelled = 0, right = 0;
        for (int i = 0; i < poll_size(ambiguous); i++) {
            Side label;
            if (teachers_agree(ambiguous, i, m, &label)) {
                labelled++;
                right += ambiguous->of[m][i] == label;
            }
        }
        double share = labelled > 0 ? (double)right / labelled : 0;
        if (share > highest && committee_seats_stumps(tuition->committee, m)) {
            highest = share;
            best = m;
        }
    }
    return best;
}

static bool enrol(Tuition *tuition, int m)
{
    tuition->precedents[m] = (Precedent){.error = 0.5, .size = 0};
    for (Poll *poll = tuition->polls; poll < tuition->polls + POLLS; poll++) {
        poll->of[m] = calloc((size_t)poll_size(poll) + 1, sizeof(Side));
        if (!poll->of[m])
            return false;
    }
    tuition->homework[m].rulings =
        calloc((size_t)poll_size(&tuition->polls[AMBIGUOUS]) + 1, sizeof(Ruling));
    return tuition->homework[m].rulings && poll_member(tuition, m);
}

bool tritrain(Committee *committee, const Syllabus *syllabus, Random *random, UpdateReport *report)
{
    Tuition tuition = {
        .committee = committee,
        .polls = {{.cases = syllabus->anchors[BACKGROUND]},
                  {.cases = syllabus->anchors[OBJECT]},
                  {.cases = syllabus->ambiguous}},
        .cancel = syllabus->cancel,
        .random = random,
        .report = report,
    };
    bool done = true;
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        done = done && enrol(&tuition, m);
    done = done && repeat_until_settled(&tuition);
    if (done)
        report->chosen = choose_best(&tuition);

    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        free(tuition.homework[m].rulings);
        for (int p = 0; p < POLLS; p++)
            free(tuition.polls[p].of[m]);
    }
    return done;
}
