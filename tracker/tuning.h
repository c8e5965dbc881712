/* The tracker's constants. Lengths are in heights of the object, times in seconds, and strengths in
 * the detector's log odds, so that none depends on the picture's size or the frame rate. They were
 * fitted together on the benchmark scenes, at full rate and thinned to about 7 frames a second. */
#pragma once

/* ---- Motion: standard deviations ---- */

/* Of a clear detection's centre and height, and how many times more a doubtful one adds. */
static const float CENTRE_NOISE = 0.045F;
static const float HEIGHT_NOISE = 0.06F;
static const float WEAK_DOUBT = 1.8F;

/* Of speed when first seen. People walk about a height a second, and cameras see that mostly as
 * sideways motion. */
static const float SPEED_ACROSS = 1.4F;
static const float SPEED_DOWN = 0.22F;
static const float SPEED_OF_GROWTH = 0.17F;
static const float AGILITY = 0.5F; /* the change of speed in a second, as a share of these */

/* The time constant in which an unseen object stops rising and growing. */
static const float SLOWING_SECONDS = 0.5F;

/* ---- Matching: the terms of a pair's gain, from which motion's surprise is taken ---- */

static const float MATCH_ALLOWANCE = 9;
static const float SIZE_GATE = 0.28F; /* log of the ratio of heights; more is a limb, or another */
static const float LOOK_PENALTY = 0.08F; /* for each unit of appearance_distance */
static const float SCORE_BONUS = 0.55F;  /* so weak finds match only close to the prediction */
static const float SCORE_CAP = 4;
static const float STRANGER_PENALTY = 5; /* an unconfirmed track yields to a confirmed one */

/* ---- Belief: a track's smoothed strength ---- */

static const float SMOOTHED_SCORE_CAP =
    4.5F;                                /* so that a long clear past cannot outweigh the present */
static const float NEWCOMER_DOUBT = 2;   /* what a first sighting is worth less */
static const float RISE_SECONDS = 0.17F; /* time constants: towards a stronger find, */
static const float FALL_SECONDS = 0.3F;  /* a weaker one, */
static const float MISS_SECONDS = 0.4F;  /* and none */
static const float MISS_SCORE = -3.25F;
static const float HIDDEN_PATIENCE = 1; /* a miss behind someone else counts this much less */

/* Reported confidence is belief, with a share of this frame's strength, and more once confirmed. */
static const float PRESENT_SHARE = 0.25F;
static const float CONFIRMED_BONUS = 2;

/* ---- Life ---- */

static const float BIRTH_SCORE = 0.75F;
static const float CONFIRM_SMOOTHED_SCORE = 2.8F; /* a deer seen from behind comes close */
static const float CONFIRM_SECONDS = 0.15F;
enum { CONFIRM_SIGHTINGS = 3 };
static const float STRANGER_SECONDS = 0.3F; /* unseen, before an unconfirmed track is dropped */
static const float COAST_SECONDS = 2;       /* unseen, and still reported and matched */
static const float MEMORY_SECONDS = 6;      /* unseen, and a newcomer may still turn out to be it */
static const float EXIT_SHARE = 0.75F;      /* with less in the picture, an unseen track has left */
static const float JOURNEY = 0.5F;          /* from where it began, and it has walked */

/* ---- Expecting: where the next frame is scanned for a track ---- */

static const float EXPECTED_DEVIATIONS = 2.5F;
static const float EXPECTED_REACH = 0.4F; /* at most; what goes further shows as a change */

/* ---- Rejoining: as matching, but over a longer gap looks count for more ---- */

static const float LOOK_SECONDS = 0.75F; /* time constant of a track's look */
static const float REJOIN_ALLOWANCE = 12;
static const float REJOIN_LOOK_PENALTY = 0.3F;

/* ---- Bridging ---- */

static const float BRIDGE_SECONDS = 1;   /* unseen; after that a follower may have drifted */
static const float BRIDGE_HIDDEN = 0.3F; /* any more, and it would lock on to whoever is in front */
static const float BRIDGE_SURPRISE = 5;
static const float BRIDGE_DOUBT = 2; /* its boxes are this many times noisier than detections */
static const float BRIDGE_SCORE = 1; /* what its success counts as */
enum { BRIDGES_PER_FRAME = 4 };      /* bounds the time that a frame can take */
