/* What --help prints, made from the tables of commands and options. */
#pragma once

#include "cli/command.h"

/* One sentence on the whole program. */
extern const char HELP_SUMMARY[];

/* Each of these gives a new string; g_free it. */

/* `commands` is ended by NULL. */
char *help_overview(const Command *const *commands);

/* Call it before parsing, while the options' targets hold their defaults. */
char *help_for_command(const Command *command);

/* What follows the command's name, such as " --box X,Y,W,H [OPTIONS] INPUT". */
char *help_arguments(const Command *command);

/* The man page, made from the same tables as --help. `egret --man > docs/egret.1` renews the copy
 * that is installed, and a test holds that copy to the program. */

/* To standard output, in the macros of man(7). `commands` is ended by NULL. */
void manpage_print(const Command *const *commands);
