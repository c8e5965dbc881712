/* The cameras and zones that there are, and who is in them now. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"
#include "proto/frigate.h"

typedef struct {
    GArray *devices;  /* of Device, cameras first */
    GHashTable *open; /* events by their ids */
} Occupancy;

void occupancy_init(Occupancy *occupancy);
void occupancy_clear(Occupancy *occupancy);

/* Lists the devices anew. */
void occupancy_list_devices(Occupancy *occupancy, const CameraSet *camera_set);

/* NULL past the last. */
const Device *occupancy_device(const Occupancy *occupancy, int index);

/* Takes in an event's latest state. */
void occupancy_update(Occupancy *occupancy, Event *event);

/* Whether the event, in this state, is in the device. */
bool occupancy_includes(const Device *device, const Event *event);

/* The open events in it, but for those that the operator says are false. */
int occupancy_count(const Occupancy *occupancy, const Device *device);
