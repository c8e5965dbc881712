/* Makes the configuration of one group out of a whole site's. For config/ alone. */
#pragma once

#include "config/config.h"

/* Gives the group a storage folder, an MQTT prefix and a public URL of its own. NULL stands for
 * all groups together. Refuses a group that has neither a camera nor a section, and names that
 * differ only in case. */
bool group_choose(Config *config, const char *group, Error *error);

/* Drops other groups' cameras, with their zones and the webhooks that are for them alone. Their
 * sections stay, so that no name is given twice in a site. */
void group_drop_others(Config *config);
