#include "learner/online/tritrain.h"

#include <math.h>
#include <stdlib.h>

/* What each member makes of each of some cases. */
typedef struct {
    Cases cases;
    Class *of[COMMITTEE_SIZE];
} Poll;

/* L_i: ambiguous samples that a member's two teachers agree on. */
typedef struct {
    SampleLabel *rulings;
    int count;
} PseudoLabels;

enum { AMBIGUOUS = CLASSES, POLLS }; /* after the anchors of each side */

typedef struct {
    Committee *committee;
    Poll polls[POLLS];
    PseudoLabels labels[COMMITTEE_SIZE];
    PreviousRound previous_rounds[COMMITTEE_SIZE];
    const atomic_bool *cancel;
    Random *random;
    UpdateReport *report;
} Tritrain;

static int poll_size(const Poll *poll)
{
    return poll->cases.samples->count;
}

static bool poll_member(Tritrain *state, int m)
{
    for (Poll *poll = state->polls; poll < state->polls + POLLS; poll++) {
        if (!committee_predict(state->committee, m, poll->cases, poll->of[m]))
            return false;
    }
    return true;
}

/* Whether the teachers of member m agree on case i, and on what. */
static bool teachers_agree(const Poll *poll, int i, int m, Class *label)
{
    *label = poll->of[(m + 1) % COMMITTEE_SIZE][i];
    return *label == poll->of[(m + 2) % COMMITTEE_SIZE][i];
}

/* MeasureError: how often the teachers are wrong when they agree. Half a mistake is added, since
 * line 11 divides by the error and a few hundred anchors cannot show that it is zero. */
static double measure_error(const Tritrain *state, int m)
{
    int agreed = 0, wrong = 0;
    for (Class side = BACKGROUND; side < CLASSES; side++) {
        for (int i = 0; i < poll_size(&state->polls[side]); i++) {
            Class label;
            if (teachers_agree(&state->polls[side], i, m, &label)) {
                agreed++;
                wrong += label != side;
            }
        }
    }
    return (wrong + 0.5) / (agreed + 1);
}

int tritrain_quota(PreviousRound *previous, double error, int agreed)
{
    if (error >= previous->error)
        return 0;

    double break_even = error / (previous->error - error);
    if (previous->size == 0)
        previous->size = (int)floor(break_even + 1);
    if (previous->size >= agreed)
        return 0;

    double wrong_before = previous->error * previous->size;
    if (error * agreed < wrong_before)
        return agreed;
    return previous->size > break_even ? (int)ceil(wrong_before / error - 1) : 0;
}

/* Lines 4 to 11. */
static void set_homework(Tritrain *state, int m, double error)
{
    const Poll *ambiguous = &state->polls[AMBIGUOUS];
    SampleLabel *rulings = state->labels[m].rulings;
    int agreed = 0;
    for (int i = 0; i < poll_size(ambiguous); i++) {
        Class label;
        if (!teachers_agree(ambiguous, i, m, &label))
            continue;
        /* Shuffled as they come, so that the first few are a random subsample. */
        int place = random_below(state->random, agreed + 1);
        rulings[agreed++] = rulings[place];
        rulings[place] = (SampleLabel){i, label};
    }
    state->labels[m].count = tritrain_quota(&state->previous_rounds[m], error, agreed);
}

/* Line 14. */
static bool do_homework(Tritrain *state, int m, double error)
{
    const PseudoLabels *labels = &state->labels[m];
    rulings_count(labels->rulings, labels->count, state->report);
    state->previous_rounds[m] = (PreviousRound){error, labels->count};
    return committee_train(state->committee, m, state->polls[AMBIGUOUS].cases, labels->rulings,
                           labels->count, state->random, state->cancel) &&
           poll_member(state, m);
}

/* Lines 2 to 16. */
static bool repeat_until_settled(Tritrain *state)
{
    for (bool changed = true; changed && !is_cancelled(state->cancel);) {
        double errors[COMMITTEE_SIZE];
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            errors[m] = measure_error(state, m);
            state->report->errors[m] = (float)errors[m];
            set_homework(state, m, errors[m]);
        }

        changed = false;
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            if (state->labels[m].count == 0)
                continue;
            if (!do_homework(state, m, errors[m]))
                return false;
            changed = true;
        }
        state->report->rounds += changed;
    }
    return true;
}

/* Line 16: the member that gets its teachers' labels right most often. It is taken as a share: as
 * a count it would be the number of unanimous samples, the same for all three. */
static int choose_best(const Tritrain *state)
{
    const Poll *ambiguous = &state->polls[AMBIGUOUS];
    int best = 0;
    double highest = -1;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        int labelled = 0, right = 0;
        for (int i = 0; i < poll_size(ambiguous); i++) {
            Class label;
            if (teachers_agree(ambiguous, i, m, &label)) {
                labelled++;
                right += ambiguous->of[m][i] == label;
            }
        }
        double share = labelled > 0 ? (double)right / labelled : 0;
        if (share > highest && committee_member_is_stumps(state->committee, m)) {
            highest = share;
            best = m;
        }
    }
    return best;
}

static bool init_member(Tritrain *state, int m)
{
    state->previous_rounds[m] = (PreviousRound){.error = 0.5, .size = 0};
    for (Poll *poll = state->polls; poll < state->polls + POLLS; poll++) {
        poll->of[m] = calloc((size_t)poll_size(poll) + 1, sizeof(Class));
        if (!poll->of[m])
            return false;
    }
    state->labels[m].rulings =
        calloc((size_t)poll_size(&state->polls[AMBIGUOUS]) + 1, sizeof(SampleLabel));
    return state->labels[m].rulings && poll_member(state, m);
}

bool tritrain(Committee *committee, const TritrainInput *input, Random *random,
              UpdateReport *report)
{
    Tritrain state = {
        .committee = committee,
        .polls = {{.cases = input->anchors[BACKGROUND]},
                  {.cases = input->anchors[OBJECT]},
                  {.cases = input->ambiguous}},
        .cancel = input->cancel,
        .random = random,
        .report = report,
    };
    bool done = true;
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        done = done && init_member(&state, m);
    done = done && repeat_until_settled(&state);
    if (done)
        report->chosen = choose_best(&state);

    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        free(state.labels[m].rulings);
        for (int p = 0; p < POLLS; p++)
            free(state.polls[p].of[m]);
    }
    return done;
}
