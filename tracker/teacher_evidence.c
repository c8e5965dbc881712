#include "tracker/teacher_evidence.h"

#include "base/numbers.h"

/* ---- The network's scores ---- */

static const float EVEN_SCORE = 0.33F; /* is about as often right as wrong */
static const float CLEAR_SCORE = 0.5F;
static const float SURE_SCORE = 0.72F;
static const float MAX_SCORE = 0.95F;
static const float TRACKED_LOG_ODDS = 0.3F; /* what a hit gains by continuing a track */

/* Support grows by what a score has above SUPPORT_FROM, and shrinks with a miss. */
static const float SUPPORT_FROM = 0.25F;
static const float MISS_SUPPORT = 0.2F;
static const float CONFIRM_SUPPORT = 0.6F;
static const float ALLOW_SUPPORT = 0.3F; /* is enough beside the cascade's word */
enum { CONFIRM_ANSWERS = 2 };

/* Chairs, curtains and balloons score almost as people do, so what is still must score higher. */
static const float TRAVEL = 0.3F; /* in its sides, after which it is not still at all */
static const float TRAVEL_SECONDS = 2;
static const float MOVING_STILLNESS = 0.6F; /* of what moves, but has not yet gone anywhere */
static const float STILL_SUPPORT = 0.33F;
static const float STILL_LOG_ODDS = 1.6F;

/* These stand in for stillness. People stir, and a bottle does not. A few upright pixels may be a
 * deer seen from behind. */
static const float MOTIONLESS_DOUBT = 1.3F;
static const float FAINT_DOUBT = 1;

enum { SWAYING_HITS = 3 }; /* after which what has gone nowhere only sways */

/* ---- The smoothed score ---- */

/* A template's mismatch: below one nothing has changed, and above the other it may be gone. */
static const float UNCHANGED = 0.3F;
static const float CHANGED = 0.7F;

/* The share that an answer replaces. A miss in a picture that has not changed since a hit is more
 * likely the network's fault, unless the picture is just the background. */
static const float HIT_RATE = 0.6F;
static const float UNCHANGED_MISS_RATE = 0.12F;
static const float CHANGED_MISS_RATE = 0.6F;
static const float BACKGROUND_CHANGE = 0.3F;

static const float MISS_LOG_ODDS = -2.5F;
static const float VETO_LOG_ODDS = -8; /* of repeated misses; overrules any cascade */

/* A track is held above this score, and for so many seconds without an answer. */
static const float HOLD_LOG_ODDS = -1.1F;
static const float CHANGED_HOLD = 1.5F;
static const float UNCHANGED_HOLD = 120;

/* ---- Confidence ---- */

/* The weights of the score beside the cascade's: for, against, and for a track that it has lost. */
static const float WEIGHT_FOR = 0.25F;
static const float WEIGHT_AGAINST = 2.2F;
static const float WEIGHT_COASTING = 0.15F;

/* The cascade loses this share of its say on what is still, unless the score is above the next. */
static const float STILL_DISCOUNT = 0.7F;
static const float STILL_SURE = 0.5F;

/* A track that only its template follows: the cap of its score, what it loses for that, and what
 * more it loses as the template fits worse. */
static const float LEAD_CAP = 2.3F;
static const float LEAD_PENALTY = 0.6F;
static const float MISMATCH_FROM = 0.5F;
static const float MISMATCH_PENALTY = 4;

/* What a track loses for each of the last misses in a changed picture, and for a cut box. */
static const float MISS_PENALTY = 0.8F;
enum { PENALISED_MISSES = 2 };
static const float CUT_PENALTY = 0.8F;

/* ---- Seconds between answers ---- */

static const float RETRY_INTERVAL =
    0.09F;                               /* doubles with each miss, or each hit that adds little */
static const float SLOW_SUPPORT = 0.15F; /* a hit, which is little */
static const float CHANGED_INTERVAL = 0.1F;
static const float DOUBT_INTERVAL = 0.2F; /* the cascade has lost it, or the hit was cut */
static const float MOVING_INTERVAL = 0.3F;
static const float AGREED_INTERVAL = 0.8F;
static const float UNCHANGED_INTERVAL = 5;
static const float MAX_INTERVAL = 20;

float teacher_log_odds(float confidence)
{
    return logit(fminf(confidence, MAX_SCORE)) - logit(EVEN_SCORE);
}

static void smooth(TeacherEvidence *evidence, float log_odds, float rate)
{
    evidence->score += (teacher_has_answered(evidence) ? rate : 1) * (log_odds - evidence->score);
    evidence->age = 0;
}

/* A passer-by can drag a track along, so travel fades unless the network has once been sure. */
void teacher_evidence_travel(TeacherEvidence *evidence, float across, float down,
                             float displacement)
{
    float kept = evidence->best >= SURE_SCORE ? 1 : expf(-evidence->hit_age / TRAVEL_SECONDS);
    evidence->travel_x = kept * evidence->travel_x + across;
    evidence->travel_y = kept * evidence->travel_y + down;
    float travel = fmaxf(hypotf(evidence->travel_x, evidence->travel_y), displacement);
    evidence->travel = fmaxf(kept * evidence->travel, travel);
}

void teacher_evidence_hit(TeacherEvidence *evidence, float confidence, AnswerContext context)
{
    float still = fmaxf(1 - evidence->travel / TRAVEL, 0) * (context.moving ? MOVING_STILLNESS : 1);
    if (evidence->best < SURE_SCORE && evidence->hits > SWAYING_HITS &&
        evidence->travel < TRAVEL / 2)
        still = 1;
    evidence->stillness = still = context.foreground ? still : 1;
    float doubt =
        fmaxf(still * (context.motionless ? MOTIONLESS_DOUBT : 1), context.faint ? FAINT_DOUBT : 0);

    evidence->score = fmaxf(evidence->score, MISS_LOG_ODDS);
    smooth(evidence,
           teacher_log_odds(confidence) + TRACKED_LOG_ODDS - STILL_LOG_ODDS * doubt * doubt,
           HIT_RATE);
    evidence->support =
        fmaxf(evidence->support + confidence - SUPPORT_FROM - STILL_SUPPORT * doubt, 0);
    evidence->tries = confidence >= CLEAR_SCORE ? 0 : evidence->tries + 1;
    evidence->best = fmaxf(evidence->best, confidence);
    evidence->hits++;
    evidence->misses = 0;
    evidence->hit_age = 0;
    evidence->explained = false;
}

/* From 0 to 1: how much its place has changed since the last hit. */
static float change_since_hit(const TeacherEvidence *evidence, AnswerContext context)
{
    bool has_left = !context.foreground && evidence->stillness < 1;
    if (evidence->hits == 0 || context.explained || has_left)
        return 1;
    return clamp_float((evidence->mismatch - UNCHANGED) / (CHANGED - UNCHANGED),
                       context.foreground ? 0 : BACKGROUND_CHANGE, 1);
}

/* Someone who walks about in the dark or far away may be beyond the network, so there a miss does
 * not overrule the cascade. */
void teacher_evidence_miss(TeacherEvidence *evidence, AnswerContext context, bool travelled)
{
    float change = change_since_hit(evidence, context);
    bool walker = travelled && context.foreground && !(context.explained && evidence->hits == 0);
    bool vetoes = !walker && evidence->misses > 0 && !teacher_holds(evidence);
    smooth(evidence, vetoes ? VETO_LOG_ODDS : MISS_LOG_ODDS,
           UNCHANGED_MISS_RATE + change * (CHANGED_MISS_RATE - UNCHANGED_MISS_RATE));
    if (!context.foreground)
        evidence->stillness = 1;
    evidence->support = fmaxf(evidence->support - MISS_SUPPORT, 0);
    evidence->tries++;
    evidence->misses++;
    evidence->explained = context.explained;
}

bool teacher_holds(const TeacherEvidence *evidence)
{
    return evidence->hits > 0 && evidence->score > HOLD_LOG_ODDS &&
           evidence->age < (evidence->mismatch < CHANGED ? UNCHANGED_HOLD : CHANGED_HOLD);
}

bool teacher_saw_travel(const TeacherEvidence *evidence)
{
    return evidence->travel > TRAVEL;
}

bool teacher_confirms(const TeacherEvidence *evidence, bool few_frames, bool alone)
{
    if (alone && evidence->best >= SURE_SCORE && evidence->stillness < 1 && !evidence->cut &&
        evidence->misses == 0)
        return true;
    if (few_frames && evidence->stillness < 1)
        return evidence->support >= CONFIRM_SUPPORT / CONFIRM_ANSWERS;
    return evidence->hits >= CONFIRM_ANSWERS && evidence->support >= CONFIRM_SUPPORT;
}

bool teacher_is_stalled(const TeacherEvidence *evidence)
{
    return evidence->support < SLOW_SUPPORT * (float)(evidence->hits - 1);
}

bool teacher_allows(const TeacherEvidence *evidence, bool travelled)
{
    if (travelled)
        return teacher_has_answered(evidence) && !evidence->explained;
    return evidence->support >= ALLOW_SUPPORT;
}

static float weigh(const TeacherEvidence *evidence, float cascade_log_odds)
{
    float score = evidence->score;
    if (cascade_log_odds > 0) {
        float discount = score < STILL_SURE ? STILL_DISCOUNT * evidence->stillness : 0;
        return (1 - discount) * cascade_log_odds +
               (score > 0 ? WEIGHT_FOR : WEIGHT_AGAINST) * score;
    }
    if (teacher_leads(evidence))
        return fminf(score, LEAD_CAP) - LEAD_PENALTY -
               MISMATCH_PENALTY * fmaxf(evidence->mismatch - MISMATCH_FROM, 0);
    return cascade_log_odds + (score > 0 ? WEIGHT_COASTING : 1) * score;
}

float teacher_revise(const TeacherEvidence *evidence, float cascade_log_odds)
{
    int misses = evidence->mismatch < UNCHANGED ? 0 : min_int(evidence->misses, PENALISED_MISSES);
    return weigh(evidence, cascade_log_odds) - (evidence->cut ? CUT_PENALTY : 0) -
           MISS_PENALTY * (float)misses;
}

static float backoff(int tries)
{
    return fminf(ldexpf(RETRY_INTERVAL, tries), MAX_INTERVAL);
}

float teacher_interval(const TeacherEvidence *evidence, bool confirmed, bool cascade_sees,
                       bool moving)
{
    bool unchanged = evidence->mismatch < UNCHANGED && !moving;
    if (evidence->misses > 0)
        return backoff(evidence->misses);
    if (!confirmed)
        return backoff(unchanged && teacher_is_stalled(evidence) ? evidence->hits : 0);
    if (evidence->agreed ? !cascade_sees : evidence->cut)
        return DOUBT_INTERVAL;
    if (unchanged)
        return UNCHANGED_INTERVAL;
    if (cascade_sees)
        return AGREED_INTERVAL;
    return evidence->mismatch < CHANGED ? MOVING_INTERVAL : CHANGED_INTERVAL;
}
