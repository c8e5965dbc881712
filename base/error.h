/* Errors travel up as values: a function that can fail takes an Error last and returns false or
 * NULL after filling it. The message is one line that names the cause, and the cure if known. */
#pragma once

#include <stdbool.h>

typedef struct {
    char message[1024];
} Error;

/* Sets the message. Returns false, so that a caller can `return error_set(...)`. */
bool error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " before the message. Returns false. */
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns false. */
bool error_no_memory(Error *error);
