/* Where the shipped person model is, for when no other is named. */
#pragma once

/* Looks from the executable's folder: in ../share/egret as installed, then in the checkout that it
 * was built in. If there is no model it gives the installed path, so that the failure to load it
 * names the right place. Never NULL; g_free it. */
char *default_model_path(void);
