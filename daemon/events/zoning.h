/* One camera's zones and masks: those of the configuration file, and those drawn through the API,
 * which are kept in a file of their own. For the loop's thread. */
#pragma once

#include "config/config.h"
#include "proto/zones.h"

/* The arrays are of Zone. */
typedef struct {
    char *path; /* of the drawn ones */
    GArray *drawn;
    GArray *all; /* those of the file, and then the drawn ones that have other names */
} Zoning;

/* Reads the drawn ones from the camera's folder. A file that cannot be used is logged and set
 * aside. */
void zoning_init(Zoning *zoning, const char *folder);
void zoning_clear(Zoning *zoning);

/* Takes those that the configuration gives this camera. */
void zoning_configure(Zoning *zoning, const Config *config, const char *camera);

/* Whether drawn ones could take the place of those there are. */
bool zoning_check(const Zoning *zoning, const Config *config, const GArray *drawn, Error *error);

/* Any thread. */
bool zoning_store(const Zoning *zoning, const GArray *drawn, Error *error);

/* Takes them over, once they are stored. */
void zoning_draw(Zoning *zoning, GArray *drawn);

/* The bottom centre of a box in a frame of this size. */
Point footing_of(Box box, int width, int height);

bool zoning_masks(const Zoning *zoning, Point footing);
