#include "learner/equip.h"

#include "detector/numbers.h"
#include "learner/online.h"
#include "learner/verifier.h"

/* Numbers of samples. */
enum {
    VERIFIER_SAMPLES = 8000,  /* of each side */
    ANCHORS = 360,            /* of each side; they are most of the model file */
    PRETRAINING_PAIRS = 8000, /* for each member */
};

typedef struct {
    Model *model;
    const Harvest *harvest;
    const Samples *samples; /* of each side */
    const Samples *held_out;
} Kit;

/* At most `count`, spread over those from `first` on. */
static bool copy_evenly(Samples *to, const Samples *from, int first, int count)
{
    int choice = from->count - first;
    count = min_int(count, choice);
    for (int i = 0; i < count; i++) {
        if (!samples_append(to, samples_at(from, first + (int)((int64_t)i * choice / count))))
            return false;
    }
    return true;
}

/* Background anchors are the finished cascade's mistakes, like the detections that the learner
 * will have to judge. Where it makes too few, random background fills up. */
static bool choose_anchors(const Kit *kit, Error *error)
{
    Model *model = kit->model;
    Samples fresh = {.size = kit->held_out->size};
    kit->harvest->progress->step = "choosing anchors";
    bool done = harvest_mistakes(kit->harvest, model->cascade, ANCHORS, &fresh, error) &&
                harvest_background(kit->harvest, ANCHORS - fresh.count, &fresh, error);
    if (done && !(copy_evenly(&model->anchors[BACKGROUND], &fresh, 0, ANCHORS) &&
                  copy_evenly(&model->anchors[OBJECT], kit->held_out, 0, ANCHORS)))
        done = error_no_memory(error);
    samples_release(&fresh);
    return done;
}

/* It will only see what the cascade lets through, so it learns the later, harder background. */
static bool train_verifier(const Kit *kit, Error *error)
{
    const Samples *all = kit->samples;
    Samples chosen[SIDES] = {{.size = all->size}, {.size = all->size}};
    kit->harvest->progress->step = "training the verifier";
    bool done = copy_evenly(&chosen[BACKGROUND], &all[BACKGROUND], all[BACKGROUND].count / 2,
                            VERIFIER_SAMPLES) &&
                copy_evenly(&chosen[OBJECT], &all[OBJECT], 0, VERIFIER_SAMPLES) &&
                verifier_train(kit->model->verifier, kit->harvest->window, chosen,
                               kit->harvest->random, kit->harvest->progress);
    samples_release(&chosen[BACKGROUND]);
    samples_release(&chosen[OBJECT]);
    return done || error_no_memory(error);
}

/* Member m draws on the m-th third of the objects, which are in the order of their pictures, and
 * on every third sample of the background, which grows harder towards its end. */
static void pretrain_member(Member *member, int m, const Kit *kit, Random random)
{
    const Samples *objects = &kit->samples[OBJECT], *background = &kit->samples[BACKGROUND];
    int own_objects = objects->count / COMMITTEE_SIZE;
    int own_background = background->count / COMMITTEE_SIZE;
    selectors_init(member->selectors, SELECTORS, kit->harvest->window, &random);
    for (int i = 0; i < min_int(PRETRAINING_PAIRS, objects->count); i++) {
        int object = m * own_objects + random_below(&random, own_objects);
        selectors_learn(member->selectors, SELECTORS, kit->harvest->window,
                        samples_at(objects, object), OBJECT, 1, &random);
        int other =
            (m + COMMITTEE_SIZE * random_below(&random, own_background)) % background->count;
        selectors_learn(member->selectors, SELECTORS, kit->harvest->window,
                        samples_at(background, other), BACKGROUND, 1, &random);
    }
}

static void pretrain_committee(const Kit *kit)
{
    uint64_t seed = random_bits(kit->harvest->random);
    kit->harvest->progress->step = "pre-training the committee";
    progress_report(kit->harvest->progress, 0, 1);
#pragma omp parallel for
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        pretrain_member(&kit->model->committee[m], m, kit, random_branch(seed, m));
    progress_report(kit->harvest->progress, 1, 1);
}

bool equip_model(Model *model, const Harvest *harvest, const Samples samples[SIDES],
                 const Samples *held_out, Error *error)
{
    Kit kit = {model, harvest, samples, held_out};
    if (!choose_anchors(&kit, error))
        return false;
    pretrain_committee(&kit);
    return train_verifier(&kit, error);
}
