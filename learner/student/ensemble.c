#include "learner/student/ensemble.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "base/yield.h"
#include "learner/boost/adaboost.h"
#include "learner/student/shapes.h"

/* Few samples and features to a tree: that is quick, and with so few objects it generalises. */
static const int DRAWS = 512;
static const int TRIALS = 96;

/* The model's own background anchors, from other places, prepare it for what has not been seen. */
static const int FOREIGN_BACKGROUND = 200;

/* The score of the median object is made these log odds, and this share of it even odds. */
static const float MEDIAN_LOG_ODDS = 6;
static const float EVEN_SHARE = 0.1F;

/* A window is rejected once the members' mean score is below the first of these (Dollár, Appel,
 * Belongie and Perona, 2014), and at the end below these log odds. */
static const float REJECT_BELOW = -1;
static const float LEAST_LOG_ODDS = -1.5F;

Ensemble *ensemble_new(const Model *model, float aspect)
{
    Ensemble *ensemble = calloc(1, sizeof *ensemble);
    if (!ensemble)
        return NULL;
    ensemble->model = model;
    ensemble->window = example_window(model, aspect);
    ensemble->aspect = aspect;
    for (Member *member = ensemble->members; member < ensemble->members + COMMITTEE_SIZE;
         member++) {
        member->taught[BACKGROUND].size = member->taught[OBJECT].size =
            window_size(&ensemble->window);
        member->previous.error = 0.5;
    }
    return ensemble;
}

void ensemble_free(Ensemble *ensemble)
{
    for (int m = 0; ensemble && m < COMMITTEE_SIZE; m++) {
        samples_release(&ensemble->members[m].taught[BACKGROUND]);
        samples_release(&ensemble->members[m].taught[OBJECT]);
    }
    free(ensemble);
}

/* ---- Scoring ---- */

static int member_score(const Ensemble *ensemble, int m, const Example *example)
{
    uint8_t sample[PATCH_SIZE];
    example_sample(example, &ensemble->window, false, sample);
    int score = 0;
    for (int t = 0; t < ensemble->tree_count; t++)
        score += tree_vote(&ensemble->members[m].trees[t], sample);
    return score;
}

/* The member that is kept from it. */
static int fold_of(const Ensemble *ensemble, int object)
{
    return object * COMMITTEE_SIZE / ensemble->objects.count;
}

float ensemble_held_out_log_odds(const Ensemble *ensemble, int object)
{
    int score = member_score(ensemble, fold_of(ensemble, object), ensemble->objects.items[object]);
    return ((float)(COMMITTEE_SIZE * score) - ensemble->calibration.midpoint) /
           ensemble->calibration.scale;
}

/* How far boosting drives the scores depends on how easy the camera is, so they are measured. */
static void calibrate(Ensemble *ensemble)
{
    float scores[LIST_CAPACITY];
    for (int i = 0; i < ensemble->objects.count; i++) {
        int trained = (fold_of(ensemble, i) + 1) % COMMITTEE_SIZE;
        scores[i] = (float)member_score(ensemble, trained, ensemble->objects.items[i]);
    }
    float median =
        COMMITTEE_SIZE * fmaxf(quantile(scores, ensemble->objects.count, 0.5F), SCORE_ONE);
    ensemble->calibration =
        (Calibration){EVEN_SHARE * median, (1 - EVEN_SHARE) * median / MEDIAN_LOG_ODDS};
}

/* ---- Training ---- */

static bool add_sample(Samples *samples, const Window *window, const Example *example,
                       bool mirrored)
{
    uint8_t *sample = samples_extend(samples, 1);
    if (sample)
        example_sample(example, window, mirrored, sample);
    return sample != NULL;
}

/* Parts of the anchors, where the model's window is large enough. */
static bool add_foreign_background(const Ensemble *ensemble, Samples *samples, Random *random)
{
    const Window *from = &ensemble->model->cascade->window, *to = &ensemble->window;
    const Samples *anchors = &ensemble->model->anchors[BACKGROUND];
    if (from->width < to->width || from->height < to->height || anchors->count == 0)
        return true;
    for (int i = 0; i < FOREIGN_BACKGROUND; i++) {
        uint8_t *anchor = samples_at(anchors, random_below(random, anchors->count));
        Cell corner = {0};
        corner.x = random_below(random, from->width - to->width + 1);
        corner.y = random_below(random, from->height - to->height + 1);
        ChannelTile tile = {anchor, from->width, from->height, from->width,
                            (ptrdiff_t)from->width * CHANNELS};
        uint8_t *sample = samples_extend(samples, 1);
        if (!sample)
            return false;
        tile_cut(&tile, to, anchor + window_index(from, corner), sample);
    }
    return true;
}

/* `samples` comes with the background that all members share. */
static bool train_member(Ensemble *ensemble, int m, Samples samples[CLASSES], Random *random)
{
    Member *member = &ensemble->members[m];
    int shared = samples[BACKGROUND].count;
    bool done = add_foreign_background(ensemble, &samples[BACKGROUND], random);
    for (int i = 0; done && i < ensemble->objects.count; i++) {
        const Example *object = ensemble->objects.items[i];
        done = fold_of(ensemble, i) == m ||
               (add_sample(&samples[OBJECT], &ensemble->window, object, false) &&
                add_sample(&samples[OBJECT], &ensemble->window, object, true));
    }
    for (Class kind = BACKGROUND; kind < CLASSES; kind++) {
        for (int i = 0; done && i < member->taught[kind].count; i++)
            done = samples_append(&samples[kind], samples_at(&member->taught[kind], i));
    }
    done = done && adaboost_train(member->trees, ensemble->tree_count, &ensemble->window, samples,
                                  (BoostEffort){DRAWS, TRIALS, TRIALS}, random, &(Progress){0});
    samples[BACKGROUND].count = shared;
    samples[OBJECT].count = 0;
    return done;
}

bool ensemble_train(Ensemble *ensemble, const ExampleList lists[CLASSES], int tree_count,
                    Random *random, const atomic_bool *cancel)
{
    ensemble->tree_count = tree_count;
    ensemble->objects.count = 0;
    for (int i = 0; i < lists[OBJECT].count; i++) {
        if (shape_suits(ensemble->aspect, lists[OBJECT].items[i]))
            ensemble->objects.items[ensemble->objects.count++] = lists[OBJECT].items[i];
    }

    int size = window_size(&ensemble->window);
    Samples samples[CLASSES] = {{.size = size}, {.size = size}};
    bool done = true;
    for (int i = 0; done && i < lists[BACKGROUND].count; i++)
        done =
            add_sample(&samples[BACKGROUND], &ensemble->window, lists[BACKGROUND].items[i], false);
    for (int m = 0; done && m < COMMITTEE_SIZE && !is_cancelled(cancel); m++)
        done = train_member(ensemble, m, samples, random);
    samples_release(&samples[BACKGROUND]);
    samples_release(&samples[OBJECT]);
    calibrate(ensemble);
    return done;
}

/* ---- Tri-training: lines 3 to 11 of Table 1 in Sun and others (2015) ---- */

static bool others_agree(const Ensemble *ensemble, int m, const Example *example, Class *kind)
{
    yield_point();
    *kind = member_score(ensemble, (m + 1) % COMMITTEE_SIZE, example) > 0 ? OBJECT : BACKGROUND;
    return (member_score(ensemble, (m + 2) % COMMITTEE_SIZE, example) > 0) == (*kind == OBJECT);
}

/* On the labelled examples, with half a mistake added since the quota divides by it. */
static double measure_error(const Ensemble *ensemble, int m, const ExampleList *background)
{
    const ExampleList *lists[CLASSES] = {background, &ensemble->objects};
    int agreed = 0, wrong = 0;
    for (Class kind = BACKGROUND; kind < CLASSES; kind++) {
        for (int i = 0; i < lists[kind]->count; i++) {
            Class predicted;
            if (others_agree(ensemble, m, lists[kind]->items[i], &predicted)) {
                agreed++;
                wrong += predicted != kind;
            }
        }
    }
    return (wrong + 0.5) / (agreed + 1);
}

static int label_for(Ensemble *ensemble, int m, double error, const Samples *unlabelled,
                     Random *random)
{
    int order[LIST_CAPACITY] = {0}, agreed = 0;
    Class kinds[LIST_CAPACITY];
    for (int i = 0; i < min_int(unlabelled->count, LIST_CAPACITY); i++) {
        if (others_agree(ensemble, m, (const Example *)samples_at(unlabelled, i), &kinds[i]))
            order[agreed++] = i;
    }
    Member *member = &ensemble->members[m];
    int quota = tritrain_quota(&member->previous, error, agreed);
    if (quota == 0)
        return 0;

    member->previous = (PreviousRound){error, quota};
    member->taught[BACKGROUND].count = member->taught[OBJECT].count = 0;
    random_shuffle(random, order, agreed);
    for (const int *i = order; i < order + quota; i++) {
        if (!add_sample(&member->taught[kinds[*i]], &ensemble->window,
                        (const Example *)samples_at(unlabelled, *i), false))
            return -1;
    }
    return quota;
}

int ensemble_tritrain(Ensemble *ensemble, const ExampleList *background, const Samples *unlabelled,
                      Random *random)
{
    int total = 0;
    for (int m = 0; unlabelled->count > 0 && m < COMMITTEE_SIZE; m++) {
        int given =
            label_for(ensemble, m, measure_error(ensemble, m, background), unlabelled, random);
        if (given < 0)
            return -1;
        total += given;
    }
    return total;
}

/* ---- The cascade ---- */

Cascade *ensemble_cascade(const Ensemble *ensemble)
{
    Tree trees[COMMITTEE_SIZE * MEMBER_TREES];
    for (int t = 0; t < COMMITTEE_SIZE * ensemble->tree_count; t++)
        trees[t] = ensemble->members[t % COMMITTEE_SIZE].trees[t / COMMITTEE_SIZE];

    Layer layers[MEMBER_TREES];
    int count = 0;
    for (int end = 2; end < ensemble->tree_count; end += 1 + end / 4)
        layers[count++] =
            (Layer){COMMITTEE_SIZE * end, (int)(COMMITTEE_SIZE * SCORE_ONE * REJECT_BELOW)};
    Calibration calibration = ensemble->calibration;
    float least = calibration.midpoint + LEAST_LOG_ODDS * calibration.scale;
    layers[count++] = (Layer){COMMITTEE_SIZE * ensemble->tree_count,
                              (int)clamp_float(least, INT16_MIN, INT16_MAX)};
    return cascade_new(&ensemble->window, calibration, trees, layers, count);
}
