#include "daemon/camera/teacher_turns.h"

#include <math.h>

/* The bucket holds the budget of so many seconds, and routine queries leave this share of it to
 * newcomers. */
static const double BURST_SECONDS = 6;
static const double NEWCOMER_RESERVE = 0.5;

/* The share of a core that it keeps while analysis is behind. Without answers, far more people are
 * missed than in the frames that they cost. */
static const double LEAST_SHARE = 0.1;

static const double USAGE_HALF_LIFE = 5; /* seconds */

/* A query that has waited so long counts as a newcomer's, so that no camera is starved. The teacher
 * is then overloaded, until none has for a while. */
static const double LATE_SECONDS = 1.5;
static const double RECOVERY_SECONDS = 10;
static const double CROWD_LATE_SECONDS = 30; /* a crowd's query counts so only after this */

typedef struct {
    QuerySlot *slot;
    double usage;         /* CPU seconds, decaying */
    double waiting_since; /* INFINITY without a query */
} CameraTurn;

static void clear_turn(void *turn)
{
    query_slot_release(((CameraTurn *)turn)->slot);
}

static GArray *new_list(void)
{
    GArray *cameras = g_array_new(false, false, sizeof(CameraTurn));
    g_array_set_clear_func(cameras, clear_turn);
    return cameras;
}

void teacher_turns_init(TeacherTurns *turns)
{
    *turns = (TeacherTurns){new_list(), .credit = INFINITY, .late_at = -INFINITY};
}

void teacher_turns_clear(TeacherTurns *turns)
{
    g_array_unref(turns->cameras);
}

static CameraTurn *find_turn(const TeacherTurns *turns, const QuerySlot *slot)
{
    for (guint i = 0; i < turns->cameras->len; i++) {
        CameraTurn *turn = &g_array_index(turns->cameras, CameraTurn, i);
        if (turn->slot == slot)
            return turn;
    }
    return NULL;
}

static bool has_slots(const TeacherTurns *turns, const GPtrArray *slots)
{
    bool same = slots->len == turns->cameras->len;
    for (guint i = 0; same && i < slots->len; i++)
        same = g_array_index(turns->cameras, CameraTurn, i).slot == slots->pdata[i];
    return same;
}

void teacher_turns_configure(TeacherTurns *turns, const GPtrArray *slots, double budget)
{
    turns->budget = budget;
    if (has_slots(turns, slots))
        return;
    GArray *cameras = new_list();
    for (guint i = 0; i < slots->len; i++) {
        const CameraTurn *known = find_turn(turns, slots->pdata[i]);
        CameraTurn turn = known ? *known : (CameraTurn){.waiting_since = INFINITY};
        turn.slot = query_slot_keep(slots->pdata[i]);
        g_array_append_val(cameras, turn);
    }
    g_array_unref(turns->cameras);
    turns->cameras = cameras;
}

static QueryPriority note_query(TeacherTurns *turns, CameraTurn *turn)
{
    QueryPriority priority = query_slot_priority(turn->slot);
    turn->waiting_since = priority == QUERY_NONE ? INFINITY : fmin(turn->waiting_since, turns->now);
    double waited = turns->now - turn->waiting_since;
    if (waited < LATE_SECONDS)
        return priority;
    turns->late_at = turns->now;
    return priority == QUERY_CROWD && waited < CROWD_LATE_SECONDS ? priority : QUERY_NEWCOMER;
}

QuerySlot *teacher_turns_next(TeacherTurns *turns, double now, bool behind)
{
    double elapsed = now - turns->now, capacity = turns->budget * BURST_SECONDS;
    double decay = exp2(-elapsed / USAGE_HALF_LIFE);
    turns->credit = fmin(turns->credit + turns->budget * elapsed, capacity);
    turns->now = now;

    const CameraTurn *next = NULL;
    QueryPriority highest = QUERY_NONE;
    for (guint i = 0; i < turns->cameras->len; i++) {
        CameraTurn *turn = &g_array_index(turns->cameras, CameraTurn, i);
        turn->usage *= decay;
        QueryPriority priority = note_query(turns, turn);
        if (priority > highest || (next && priority == highest && turn->usage < next->usage)) {
            next = turn;
            highest = priority;
        }
    }
    double reserve = highest == QUERY_NEWCOMER ? 0 : NEWCOMER_RESERVE * capacity;
    bool rests = behind && now < turns->rests_until;
    return next && !rests && turns->credit > reserve ? next->slot : NULL;
}

void teacher_turns_charge(TeacherTurns *turns, const QuerySlot *slot, double cpu_seconds)
{
    turns->credit -= cpu_seconds;
    turns->rests_until = turns->now + cpu_seconds * (1 / LEAST_SHARE - 1);
    CameraTurn *turn = find_turn(turns, slot);
    if (turn) {
        turn->usage += cpu_seconds;
        turn->waiting_since = INFINITY;
    }
}

bool teacher_turns_are_late(const TeacherTurns *turns, double now)
{
    return now - turns->late_at < RECOVERY_SECONDS;
}
