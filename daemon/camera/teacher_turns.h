/* Whose query the teacher answers next, and whether its CPU budget allows one yet. Times are
 * monotonic seconds. For one thread. */
#pragma once

#include <glib.h>

#include "teacher/query_slot.h"

typedef struct {
    GArray *cameras;
    double budget; /* the share of one core */
    double credit; /* CPU seconds in a token bucket; negative after a query that cost more */
    double now;
    double rests_until; /* after the last query, should analysis be behind */
    double late_at;     /* when a query was last seen to have waited too long */
} TeacherTurns;

void teacher_turns_init(TeacherTurns *turns);
void teacher_turns_clear(TeacherTurns *turns);

/* Keeps these QuerySlots in place of those that it has. One that stays keeps its past. */
void teacher_turns_configure(TeacherTurns *turns, const GPtrArray *slots, double budget);

/* Call it often, even while the teacher is busy, since it also notes how long queries wait. A
 * newcomer's goes first, and then that of the camera that has lately used the least CPU. NULL if
 * none waits, or the budget is spent. While analysis is `behind`, the teacher rests after each. */
QuerySlot *teacher_turns_next(TeacherTurns *turns, double now, bool behind);

/* After a query of the slot's, which may have left since. */
void teacher_turns_charge(TeacherTurns *turns, const QuerySlot *slot, double cpu_seconds);

/* Whether queries have lately waited so long that cameras went on without their answers. */
bool teacher_turns_are_late(const TeacherTurns *turns, double now);
