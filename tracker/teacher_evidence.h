/* What the teacher's answers have said of one track, and what follows from that: whether it can be
 * confirmed, how confident it is, and when to ask again. */
#pragma once

#include <stdbool.h>

#include "tracker/block_match.h"

/* All zeros for a track that no answer has covered. */
typedef struct {
    int hits;           /* answers that had it */
    int misses;         /* answers since the last of those that covered it, and did not */
    int tries;          /* picks the zoom: it moves on with each answer that is not a clear hit */
    float age, hit_age; /* seconds since the last of either, and since the last hit */
    float score;        /* smoothed log odds */
    float best;         /* of the network's scores */
    float support;      /* a cumulative sum of the network's scores, toward confirmation */
    float stillness;    /* from 0 to 1: how much it seems a part of the scene */
    bool explained;     /* the last miss had something else in its place */
    bool cut;           /* the last hit ended at the edge of its crop, and may be of a part */
    bool at_edge;       /* the last hit reached the edge of the picture */
    bool agreed;        /* the cascade sees it well too, and so is the one to follow it */

    /* How far it has been followed between hits, in its longer sides; and the most of that. */
    float travel_x, travel_y, travel;

    BlockTemplate template; /* from the last hit */
    float mismatch;         /* of that with the present frame */
    Box box;                /* where it fits best there */

    bool asked; /* it is older than the open query, and was then in this box: */
    Box asked_box;
} TeacherEvidence;

/* What is known of the place of a hit or a miss. */
typedef struct {
    bool moving;     /* the picture had just changed there */
    bool foreground; /* it differs from the background */
    bool explained;  /* the answer has a larger object there, or another kind of creature */
    bool motionless; /* as track_is_motionless says */
    bool faint; /* it is small and upright, which suits the cascade, and that does not see it */
} AnswerContext;

/* That a detection of the teacher's is right. */
float teacher_log_odds(float confidence);

/* Before a hit: how far it was followed since the last, in its sides; and how far the cascade has
 * seen it go in all. */
void teacher_evidence_travel(TeacherEvidence *evidence, float across, float down,
                             float displacement);

void teacher_evidence_hit(TeacherEvidence *evidence, float confidence, AnswerContext context);

/* `travelled` says that the cascade has followed it across the picture. */
void teacher_evidence_miss(TeacherEvidence *evidence, AnswerContext context, bool travelled);

static inline bool teacher_has_answered(const TeacherEvidence *evidence)
{
    return evidence->hits > 0 || evidence->misses > 0;
}

/* Whether the track is taken to be there, between answers, on the teacher's word. */
bool teacher_holds(const TeacherEvidence *evidence);

/* And whether it is then followed by its template, rather than by the cascade. */
static inline bool teacher_leads(const TeacherEvidence *evidence)
{
    return !evidence->agreed && teacher_holds(evidence);
}

/* Whether the answers are of something that scores low and has never moved. */
static inline bool teacher_sees_static_object(const TeacherEvidence *evidence)
{
    return evidence->stillness == 1 && evidence->score < 0;
}

/* Whether it has been followed further than a curtain sways. */
bool teacher_saw_travel(const TeacherEvidence *evidence);

/* Whether the answers are enough to confirm it. With `few_frames`, one good answer must do. A
 * sure one of something that moves does too, if it is `alone`, and so no part of another track. */
bool teacher_confirms(const TeacherEvidence *evidence, bool few_frames, bool alone);

/* Whether its hits bring it hardly nearer to that. */
bool teacher_is_stalled(const TeacherEvidence *evidence);

/* Whether they let the cascade confirm it. */
bool teacher_allows(const TeacherEvidence *evidence, bool travelled);

/* The track's log odds, from those that the cascade alone gives it. */
float teacher_revise(const TeacherEvidence *evidence, float cascade_log_odds);

/* The seconds after an answer at which the next is due. */
float teacher_interval(const TeacherEvidence *evidence, bool confirmed, bool cascade_sees,
                       bool moving);
