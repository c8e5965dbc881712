/* The man page, made from the same tables as --help. `egret --man > docs/egret.1` renews the copy
 * that is installed, and a test holds that copy to the program. */
#pragma once

#include "cli/command.h"

/* To standard output, in the macros of man(7). `commands` is ended by NULL. */
void manual_print(const Command *const *commands);
