/* The cameras and zones that there are, and who is in them now. For the loop's thread. */
#pragma once

#include "daemon/fleet.h"
#include "proto/frigate.h"

typedef struct {
    GArray *subjects; /* of Subject, cameras first */
    GHashTable *open; /* events by their ids */
} Census;

void census_init(Census *census);
void census_clear(Census *census);

/* Lists the subjects anew. */
void census_survey(Census *census, const Fleet *fleet);

/* NULL past the last. */
const Subject *census_subject(const Census *census, int index);

/* Takes in an event's latest state. */
void census_note(Census *census, Event *event);

/* Whether the event, in this state, is in the subject. */
bool census_includes(const Subject *subject, const Event *event);

/* The open events in it, but for those that the operator says are false. */
int census_count(const Census *census, const Subject *subject);
