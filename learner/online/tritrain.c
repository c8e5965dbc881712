#include "learner/online/tritrain.h"

#include <math.h>
#include <stdlib.h>

#include "learner/online/standalone.h"

/* Each member's prediction for each sample of a set. */
typedef struct {
    ScoredSamples scored;
    Class *of[COMMITTEE_SIZE];
} Predictions;

/* L_i: ambiguous samples that the other two members agree on. */
typedef struct {
    SampleLabel *items;
    int count;
} PseudoLabels;

enum { AMBIGUOUS = CLASSES, SAMPLE_SETS }; /* after the anchors of each class */

typedef struct {
    Committee *committee;
    Predictions sets[SAMPLE_SETS];
    PseudoLabels labels[COMMITTEE_SIZE];
    PreviousRound previous_rounds[COMMITTEE_SIZE];
    const TritrainInput *input;
    Random *random;
    UpdateReport *report;
} Tritrain;

static int set_size(const Predictions *set)
{
    return set->scored.samples->count;
}

static bool predict_all(Tritrain *state, int m)
{
    for (Predictions *set = state->sets; set < state->sets + SAMPLE_SETS; set++) {
        if (state->input->standalone)
            standalone_predict(&state->committee->members[m], state->input->anchors,
                               set->scored.samples, set->of[m]);
        else if (!committee_predict(state->committee, m, set->scored, set->of[m]))
            return false;
    }
    return true;
}

/* Whether the two members other than m agree on sample i, and on what. */
static bool others_agree(const Predictions *set, int i, int m, Class *label)
{
    *label = set->of[(m + 1) % COMMITTEE_SIZE][i];
    return *label != UNSURE && *label == set->of[(m + 2) % COMMITTEE_SIZE][i];
}

/* MeasureError: how often the other two are wrong when they agree. Half a mistake is added, since
 * line 11 divides by the error and a few hundred anchors cannot show that it is zero. */
static double measure_error(const Tritrain *state, int m)
{
    int agreed = 0, wrong = 0;
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        for (int i = 0; i < set_size(&state->sets[label]); i++) {
            Class predicted;
            if (others_agree(&state->sets[label], i, m, &predicted)) {
                agreed++;
                wrong += predicted != label;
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
static void pseudo_label(Tritrain *state, int m, double error)
{
    const Predictions *ambiguous = &state->sets[AMBIGUOUS];
    SampleLabel *items = state->labels[m].items;
    int agreed = 0;
    for (int i = 0; i < set_size(ambiguous); i++) {
        Class label;
        if (!others_agree(ambiguous, i, m, &label))
            continue;
        /* Shuffled as they come, so that the first few are a random subsample. */
        int place = random_below(state->random, agreed + 1);
        items[agreed++] = items[place];
        items[place] = (SampleLabel){i, label};
    }
    /* Line 8 takes the least l' that lines 9 to 11 accept, which admits two or three labels. With
     * no other labels to learn from, this takes the greatest. */
    PreviousRound *previous = &state->previous_rounds[m];
    if (state->input->standalone && previous->size == 0 && agreed > 0)
        previous->size = agreed - 1;
    state->labels[m].count = tritrain_quota(previous, error, agreed);
}

/* Line 14. */
static bool update_member(Tritrain *state, int m, double error)
{
    const PseudoLabels *labels = &state->labels[m];
    report_add_labels(labels->items, labels->count, state->report);
    state->previous_rounds[m] = (PreviousRound){error, labels->count};
    Committee *committee = state->committee;
    const TritrainInput *input = state->input;
    if (input->standalone)
        standalone_train(&committee->members[m], committee->window, input->ambiguous.samples,
                         labels->items, labels->count, state->random, input->cancel);
    else if (!committee_train(committee, m, input->ambiguous, labels->items, labels->count,
                              state->random, input->cancel))
        return false;
    return predict_all(state, m);
}

/* Lines 2 to 16. */
static bool repeat_until_unchanged(Tritrain *state)
{
    for (bool changed = true; changed && !is_cancelled(state->input->cancel);) {
        double errors[COMMITTEE_SIZE];
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            errors[m] = measure_error(state, m);
            state->report->errors[m] = (float)errors[m];
            pseudo_label(state, m, errors[m]);
        }

        changed = false;
        for (int m = 0; m < COMMITTEE_SIZE; m++) {
            if (state->labels[m].count == 0)
                continue;
            if (!update_member(state, m, errors[m]))
                return false;
            changed = true;
        }
        state->report->rounds += changed;
    }
    return true;
}

/* Line 16: the member that gets the other two's labels right most often. It is taken as a share: as
 * a count it would be the number of unanimous samples, the same for all three. */
static int choose_best(const Tritrain *state)
{
    const Predictions *ambiguous = &state->sets[AMBIGUOUS];
    int best = 0;
    double highest = -1;
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        int labelled = 0, right = 0;
        for (int i = 0; i < set_size(ambiguous); i++) {
            Class label;
            if (others_agree(ambiguous, i, m, &label)) {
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
    for (Predictions *set = state->sets; set < state->sets + SAMPLE_SETS; set++) {
        set->of[m] = calloc((size_t)set_size(set) + 1, sizeof(Class));
        if (!set->of[m])
            return false;
    }
    state->labels[m].items =
        calloc((size_t)set_size(&state->sets[AMBIGUOUS]) + 1, sizeof(SampleLabel));
    return state->labels[m].items && predict_all(state, m);
}

bool tritrain(Committee *committee, const TritrainInput *input, Random *random,
              UpdateReport *report)
{
    Tritrain state = {
        .committee = committee,
        .sets = {{.scored = input->anchors[BACKGROUND]},
                 {.scored = input->anchors[OBJECT]},
                 {.scored = input->ambiguous}},
        .input = input,
        .random = random,
        .report = report,
    };
    bool done = true;
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        done = done && init_member(&state, m);
    done = done && repeat_until_unchanged(&state);
    /* Samples that one member detected alone hold all its false alarms and few of the others', so
     * line 16 would always turn to a member whose own have not yet been seen. */
    if (done)
        report->chosen = input->standalone ? 0 : choose_best(&state);

    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        free(state.labels[m].items);
        for (int p = 0; p < SAMPLE_SETS; p++)
            free(state.sets[p].of[m]);
    }
    return done;
}
