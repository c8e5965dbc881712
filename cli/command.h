/* A subcommand is a Command in a file of its own, listed in main.c. Its options are one table,
 * which parsing, --help and the man page all follow.
 *
 * egret never calls setlocale, so numbers are read and written with a point everywhere, and paths
 * pass through as the bytes that they are. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "teacher/network.h"

/* Borrowed from the command line. */
typedef struct {
    const char **items;
    int count;
} StringList;

/* An option. Exactly one of the targets is set, and gives the option its type. What the target
 * holds before parsing is the default; --help shows it if it is a value that the option would
 * accept. */
typedef struct {
    const char *name;        /* without the dashes */
    const char *placeholder; /* for the value in --help, such as "FILE"; not for flags or choices */
    const char *help;
    char letter;   /* of the short form, if there is one */
    bool required; /* texts and lists only */

    bool *flag;
    const char **text;
    StringList *list; /* may be repeated, and takes every word up to the next option */
    int *integer;     /* from min to max */
    double *real;     /* from min to max */
    int *choice;      /* an index into choices */

    double min, max;
    const char *const *choices; /* ended by NULL */
} Option;

/* Checks the value and stores it in the target. A flag takes NULL. */
bool option_set(const Option *option, const char *value, Error *error);

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
} Status;

typedef struct {
    const char *purpose, *line;
} Example;

typedef struct {
    const char *name;
    const char *operands;    /* for --help, such as "TRUTH DETECTIONS"; NULL if it takes none */
    const char *summary;     /* one line, without a full stop */
    const char *details;     /* a paragraph */
    const Example *examples; /* ended by one with no line */
    int min_operands, max_operands;
    const Option *options; /* ended by an option with no name; NULL if it has none */
    /* Called once the options are in their targets. Unless it returns STATUS_DONE it fills the
     * error, which main prints. Main also checks that standard output was written. */
    Status (*run)(StringList operands, Error *error);
} Command;

extern const Command SERVE_COMMAND, CHECK_COMMAND, DETECT_COMMAND, TRAIN_COMMAND, EVAL_COMMAND,
    FOLLOW_COMMAND, MODEL_COMMAND, BENCH_COMMAND, DOWNLOAD_COMMAND;

/* Parses the arguments, of which the first is the command's name, and runs the command or prints
 * its help. */
Status command_run(const Command *command, const char *help, int argc, char **argv, Error *error);

/* For the commands that take --first and --last. A `last` of 0 was not given. */
bool command_check_span(int first, int last, Error *error);

/* For the commands that take --scan. */
enum { SCAN_AUTO, SCAN_FULL };
extern const char *const SCAN_NAMES[];
extern const char SCAN_HELP[];

/* For the commands that take --teacher. Gives NULL for none, after a line on standard error if one
 * was wanted and cannot be had here. */
extern const char TEACHER_HELP[];
bool command_load_teacher(const char *option, Network **teacher, Error *error);
