/* The cameras and zones that there are, and who is in them now. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"
#include "proto/frigate.h"

typedef struct {
    GArray *subjects; /* of Device, cameras first */
    GHashTable *open; /* events by their ids */
} Occupancy;

void occupancy_init(Occupancy *occupancy);
void occupancy_clear(Occupancy *occupancy);

/* Lists the subjects anew. */
void occupancy_survey(Occupancy *occupancy, const CameraSet *camera_set);

/* NULL past the last. */
const Device *occupancy_subject(const Occupancy *occupancy, int index);

/* Takes in an event's latest state. */
void occupancy_note(Occupancy *occupancy, Event *event);

/* Whether the event, in this state, is in the subject. */
bool occupancy_includes(const Device *subject, const Event *event);

/* The open events in it, but for those that the operator says are false. */
int occupancy_count(const Occupancy *occupancy, const Device *subject);
