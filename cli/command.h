/* A subcommand is a Command in a file of its own, listed in main.c. Its options are one table,
 * which parsing and --help both follow.
 *
 * egret never calls setlocale, so numbers are read and written with a point everywhere, and paths
 * pass through as the bytes that they are. */
#pragma once

#include <stdbool.h>

#include "detector/error.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
} Status;

/* Borrowed from the command line. */
typedef struct {
    const char **items;
    int count;
} Words;

/* Exactly one of the targets is set, and gives the option its type. What the target holds before
 * parsing is the default; --help shows it if it is a value that the option would accept. */
typedef struct {
    const char *name;        /* without the dashes */
    const char *placeholder; /* for the value in --help, such as "FILE"; not for flags or choices */
    const char *help;
    char letter;   /* of the short form, if there is one */
    bool required; /* texts and lists only */

    bool *flag;
    const char **text;
    Words *list;  /* may be repeated, and takes every word up to the next option */
    int *integer; /* from min to max */
    double *real; /* from min to max */
    int *choice;  /* an index into choices */

    double min, max;
    const char *const *choices; /* ended by NULL */
} Option;

typedef struct {
    const char *name;
    const char *operands; /* for --help, such as "TRUTH DETECTIONS"; NULL if it takes none */
    const char *summary;
    int min_operands, max_operands;
    const Option *options; /* ended by an option with no name; NULL if it has none */
    /* Called once the options are in their targets. Unless it returns STATUS_DONE it fills the
     * error, which main prints. Main also checks that standard output was written. */
    Status (*run)(Words operands, Error *error);
} Command;

extern const Command SERVE_COMMAND, CHECK_COMMAND, DETECT_COMMAND, TRAIN_COMMAND, EVAL_COMMAND,
    MODEL_COMMAND;

/* Parses the arguments, of which the first is the command's name, and runs the command or prints
 * its help. */
Status command_run(const Command *command, int argc, char **argv, Error *error);
