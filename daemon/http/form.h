/* The fields of a multipart/form-data body (RFC 7578). libmicrohttpd's own reader takes neither a
 * name without quotes nor a parameter after the boundary, and .NET's clients send both. */
#pragma once

#include <glib.h>

#include "base/error.h"

typedef struct Form Form;

/* Reads a whole body. `type` is its Content-Type, or NULL. Gives NULL unless it is a form. */
Form *form_parse(const char *type, const char *body, size_t size, Error *error);

/* Accepts NULL. */
void form_free(Form *form);

/* The first field of this name that is not empty, or else the last, with a terminator after it.
 * NULL if there is none. */
const GString *form_field(const Form *form, const char *name);
