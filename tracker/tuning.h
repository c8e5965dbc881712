/* The tracker's constants. Lengths are in heights of the object, times in seconds, and scores in
 * the detector's log odds, so that none depends on the picture's size or the frame rate. They were
 * fitted together on the benchmark scenes, at full rate and thinned to about 7 frames a second. */
#pragma once

/* ---- Motion: standard deviations ---- */

/* Of a clear detection's centre and height, and how many times more a weak one adds. */
static const float CENTRE_NOISE = 0.045F;
static const float HEIGHT_NOISE = 0.06F;
static const float WEAK_NOISE_SCALE = 1.8F;

/* Of speed when first seen. People walk about a height a second, and cameras see that mostly as
 * sideways motion. */
static const float SPEED_ACROSS = 1.4F;
static const float SPEED_DOWN = 0.22F;
static const float SPEED_HEIGHT = 0.17F;
static const float ACCELERATION = 0.5F; /* the change of speed in a second, as a share of these */

/* The time constant in which an unseen object stops rising and growing. */
static const float DAMPING_SECONDS = 0.5F;

/* The time constant of the velocity of a track that is placed, rather than filtered. */
static const float VELOCITY_SECONDS = 0.1F;

/* ---- Matching: the terms of a pair's gain, from which kalman_cost is subtracted ---- */

static const float MATCH_BASE_GAIN = 9;
static const float SIZE_GATE = 0.28F; /* log of the ratio of heights; more is a limb, or another */
static const float APPEARANCE_PENALTY = 0.08F; /* for each unit of appearance_distance */
static const float SCORE_BONUS = 0.55F;        /* so weak hits match only near the prediction */
static const float SCORE_CAP = 4;
static const float TENTATIVE_PENALTY = 5; /* a confirmed track is matched first */

/* ---- The smoothed score ---- */

static const float SMOOTHED_CAP = 4.5F;   /* so that the past cannot outweigh the present */
static const float FIRST_HIT_PENALTY = 2; /* taken from a track's first score */
static const float RISE_SECONDS = 0.17F;  /* time constants: towards a higher score, */
static const float FALL_SECONDS = 0.3F;   /* a lower one, */
static const float MISS_SECONDS = 0.4F;   /* and a miss */
static const float MISS_SCORE = -3.25F;
static const float OCCLUSION_SLOWDOWN = 1; /* how much slower it falls when fully occluded */

/* Confidence is the smoothed score, with a share of this frame's, and a bonus once confirmed. */
static const float PRESENT_SHARE = 0.25F;
static const float CONFIRMED_BONUS = 2;

/* ---- Birth, confirmation and expiry ---- */

static const float BIRTH_SCORE = 0.75F;
static const float CONFIRM_SCORE = 2.8F; /* a deer seen from behind comes close */
static const float CONFIRM_SECONDS = 0.15F;
enum { CONFIRM_HITS = 3 };
static const float TENTATIVE_SECONDS = 0.3F; /* unseen, before a tentative track is dropped */
static const float COAST_SECONDS = 2;        /* unseen, and still reported and matched */
static const float MEMORY_SECONDS = 6;       /* unseen, and it may still be re-identified */
static const float EXIT_SHARE = 0.75F;      /* with less in the picture, an unseen track has left */
static const float MIN_DISPLACEMENT = 0.5F; /* from its first box, to count as having moved */

static const float STILL_CHANGE = 0.01F; /* of its box, under which nothing has changed */

/* A hit is clear with this score, which bottles and chairs seldom reach, or if it stirs with this
 * share of foreground. */
static const float CLEAR_HIT_SCORE = 4;
static const float CLEAR_HIT_FOREGROUND = 0.3F;

/* For so long, or for this share of its age, nothing in a motionless track's box has changed. */
static const float MOTIONLESS_SECONDS = 1;
static const float MOTIONLESS_SHARE = 0.7F;

/* ---- Prediction: where the next frame is scanned for a track ---- */

static const float SEARCH_DEVIATIONS = 2.5F;
static const float MAX_SEARCH_RADIUS = 0.4F; /* what goes further shows as a change */

/* ---- Re-identification: as matching, but over a longer gap appearance counts for more ---- */

static const float APPEARANCE_SECONDS = 0.75F; /* time constant of a track's appearance */
static const float REID_BASE_GAIN = 12;
static const float REID_APPEARANCE_PENALTY = 0.3F;

/* ---- Following a track that the detector missed ---- */

static const float FOLLOW_SECONDS = 1;          /* unseen; after that a follower may have drifted */
static const float FOLLOW_MAX_OCCLUSION = 0.3F; /* any more, and it would lock on to the occluder */
static const float FOLLOW_MAX_COST = 5;
static const float FOLLOW_NOISE_SCALE = 2; /* its boxes are noisier than detections */
static const float FOLLOW_SCORE = 1;       /* the score of a followed frame */
enum { FOLLOWS_PER_FRAME = 4 };            /* bounds the time that a frame can take */

/* From so long between frames, a tentative track is matched more freely and confirmed sooner. */
static const float SLOW_FRAME_SECONDS = 0.3F;

/* ---- Beside a teacher; teacher_evidence.c has the rest ---- */

/* The cascade's scores at which: a tentative track is worth a query; the cascade sees a track; it
 * goes on following one whose size the teacher agrees with; and it does so in any case. */
static const float ASK_SCORE = 2;
static const float SEEN_SCORE = 1;
static const float AGREE_SCORE = -0.5F;
static const float LEAD_SCORE = 2.2F;

static const float AGREE_IOU = 0.35F;
static const float TEACHER_NOISE_SCALE = 2;
static const float SHAPE_SECONDS = 0.5F; /* time constant from the teacher's to the cascade's */
static const float TEACHER_APPEARANCE_RATE = 0.3F;
static const float EARLY_SECONDS = 0.02F; /* by which a query may come before it is due */
static const float MAX_URGENCY = 2;

/* A track that only its template follows: the share of it that must be in the picture; and the log
 * odds that it loses with so much of it inside a larger one. */
static const float HELD_EXIT_SHARE = 0.8F;
static const float COVERED_PENALTY = 2.5F;
static const float COVERED_SHARE = 0.7F;
static const float COVERED_IOU = 0.45F; /* the same, on a more confident one */

/* Re-identification by distance alone, in its longer sides: at once, each second, and at most. */
static const float REID_NEAR = 0.5F;
static const float REID_SPEED = 0.7F;
static const float REID_FAR = 1.5F;
static const float REID_FAR_APPEARANCE = 0.012F; /* of that reach, for each unit of distance */

/* Unseen for so long at the edge of the picture, it has left, and nearness no longer finds it. */
static const float RETURN_SECONDS = 1.2F;

/* In a crowd: the smoothed score down to which a track is left to the cascade, and the log odds
 * that one loses which only the teacher sees. */
static const float LOST_SCORE = -3.1F;
static const float CROWD_PENALTY = 1;

/* ---- Beside the camera's own cascades ---- */

/* Their boxes change shape with the pose, so they may match by overlap instead: the least, the gain
 * for each unit above that, and the time constant of the shape. */
static const float LEARNED_IOU = 0.25F;
static const float LEARNED_IOU_GAIN = 10;
static const float LEARNED_SHAPE_SECONDS = 0.15F;

/* A hit under this score is often of a part. A track that the teacher has never seen loses the
 * difference. */
static const float LEARNED_WEAK_SCORE = 2;

/* A track may be in a pose that they do not know. So a template no older than this follows it where
 * they miss, and gives its box while it fits this well. */
static const float FRESH_SECONDS = 1;
static const float FRESH_MISMATCH = 0.8F;

/* They seldom miss what they know, and it need not move as a walker does. So an unseen track loses
 * these log odds each second, and these more with this share of it in one that is seen. */
static const float LEARNED_COAST_PENALTY = 10;
static const float DUPLICATE_PENALTY = 7;
static const float DUPLICATE_SHARE = 0.2F;
static const float DUPLICATE_SEEN_SHARE = 0.7F; /* if the shipped cascade has just seen it */
