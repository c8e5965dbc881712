/* One camera's zones, masks and lines: those of the configuration file, and those drawn through the
 * API, which are kept in a file of their own. For the loop's thread. */
#pragma once

#include "config/config.h"
#include "proto/requests.h"

/* The arrays are of Zone. */
typedef struct {
    char *path; /* of the drawn ones */
    GArray *drawn;
    GArray *all; /* those of the file, and then the drawn ones that have other names */
} ZoneSet;

/* Reads the drawn ones from the camera's folder. A file that cannot be used is logged and set
 * aside. */
void zone_set_init(ZoneSet *set, const char *folder);
void zone_set_clear(ZoneSet *set);

/* Takes those that the configuration gives this camera. */
void zone_set_configure(ZoneSet *set, const Config *config, const char *camera);

/* Whether drawn ones could take the place of those there are. */
bool zone_set_check(const ZoneSet *set, const Config *config, const GArray *drawn, Error *error);

/* Any thread. */
bool zone_set_store(const ZoneSet *set, const GArray *drawn, Error *error);

/* Takes them over, once they are stored. */
void zone_set_draw(ZoneSet *set, GArray *drawn);

/* The bottom centre of a box in a frame of this size. */
Point foot_point(Box box, int width, int height);

bool zone_set_masks(const ZoneSet *set, Point foot);
