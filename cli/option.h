/* One command-line option: how it is declared, given its value and described. */
#pragma once

#include <glib.h>

#include "detector/error.h"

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

void words_add(Words *words, const char *word);
void words_clear(Words *words);

/* Checks the value and stores it in the target. A flag takes NULL. */
bool option_set(const Option *option, const char *value, Error *error);

/* Whether it is required and was not given. */
bool option_is_missing(const Option *option);

/* For --help and the man page; g_free them. */
char *option_form(const Option *option);    /* such as "-o, --output FILE" */
char *option_meaning(const Option *option); /* with the default */
