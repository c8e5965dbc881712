/* --help and the man page, made from the tables of commands and options. A list of `commands` is
 * ended by NULL. */
#pragma once

#include "cli/command.h"

/* What `egret --help` prints; g_free it. */
char *help_overview(const Command *const *commands);

/* Call it before parsing, while the options' targets hold their defaults; g_free it. */
char *help_for_command(const Command *command);

/* To standard output, in the macros of man(7). `egret --man > docs/egret.1` renews the copy that is
 * installed, and a test checks that the copy is current. */
void manpage_print(const Command *const *commands);
