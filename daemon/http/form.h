/* The fields of a posted form. */
#pragma once

#include "daemon/http/reply.h"
#include "detector/error.h"

typedef struct Form Form;

/* Reads a whole body, as the request's Content-Type says. NULL unless it is a form. */
Form *form_parse(struct MHD_Connection *connection, const char *body, size_t size, Error *error);

/* Accepts NULL. */
void form_free(Form *form);

/* The first field of this name, with a terminator after it; NULL if there is none. */
const GString *form_field(const Form *form, const char *name);
