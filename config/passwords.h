/* Passwords that are kept in files of their own. For config/ alone. */
#pragma once

#include "config/config.h"

/* Sets the password of the broker, and of each camera, that has a password_file. */
bool passwords_read(Config *config, Error *error);
