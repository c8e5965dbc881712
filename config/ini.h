/* The syntax of a configuration file: [sections], key = value, comments and quotes. It knows no
 * setting. It is parsed here because GKeyFile gives no line numbers, and inih cuts long names
 * short, finds comments inside quotes and never reports a section without keys. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *key;   /* in lower case */
    const char *value; /* UTF-8, without its quotes or comment */
    int line;
    bool maybe_cut; /* what was taken for its comment could be more of it, as in "Gate #2" */
} IniEntry;

/* Strings last for the call. Lines count from 1. */
typedef struct {
    /* For [kind] or [kind name]. The kind is in lower case; the name may be empty. */
    bool (*section)(void *data, const char *kind, const char *name, int line, Error *error);
    bool (*entry)(void *data, const IniEntry *entry, Error *error);
    void *data;
} IniVisitor;

/* Stops at the first error, which it prefixes with "path:line". No message quotes a value. */
bool ini_visit(const char *path, const IniVisitor *visitor, Error *error);
