/* The settings that cameras share. For config/ alone. */
#pragma once

#include "config/config.h"

/* Whether a camera's setting may stand in a section of this kind, [defaults] or [group NAME]. */
bool defaults_check_setting(const char *kind, const Setting *setting, Error *error);

/* Gives each camera so far what it does not set itself, from its group's section and then from
 * [defaults]. An error in such a value is later reported where the value stands. */
void defaults_apply(Config *config);
