#include "daemon/http/form.h"

#include <string.h>

enum { MAX_FIELDS = 32, MAX_HEAD_BYTES = 4096 };

struct Form {
    GHashTable *fields;
};

/* A header's parameter, quoted or not. Those before it are matched whole, since a quoted one may
 * hold anything. */
#define PARAMETER(name)                                                                            \
    "(?:;(?:\"[^\"]*+\"|[^;\"\\r\\n])*+)*?;[ \\t]*" name "=(?|\"([^\"]+)\"|([^\"\\s;]+))"
#define BOUNDARY "\\Amultipart/form-data *" PARAMETER("boundary")
#define FIELD_NAME "\\nContent-Disposition:[ \\t]*form-data *" PARAMETER("name")

/* What the pattern's one group matches, or NULL. */
static char *capture(const char *pattern, const char *text, size_t size)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static const char *find(const char *from, const char *end, const char *text)
{
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

static void free_field(void *field)
{
    g_string_free(field, true);
}

/* A part is all that lies between two delimiters: headers, an empty line and the value. */
static bool add_part(Form *form, const char *part, const char *end)
{
    static const char EMPTY_LINE[] = "\r\n\r\n";
    const char *gap = find(part, end, EMPTY_LINE);
    if (!gap || gap - part > MAX_HEAD_BYTES)
        return false;
    g_autofree char *name = capture(FIELD_NAME, part, (size_t)(gap - part));
    if (!name)
        return false;
    const char *value = gap + strlen(EMPTY_LINE);
    const GString *earlier = form_field(form, name);
    if (!earlier || earlier->len == 0)
        g_hash_table_insert(form->fields, g_strdup(name), g_string_new_len(value, end - value));
    return true;
}

static bool add_parts(Form *form, const char *boundary, const char *body, const char *end)
{
    g_autofree char *delimiter = g_strconcat("\r\n--", boundary, NULL);
    const char *opening = delimiter + strlen("\r\n"); /* the first may begin the body */
    const char *part = find(body, end, opening);
    if (!part)
        return false;
    part += strlen(opening);
    for (int count = 0; end - part < 2 || memcmp(part, "--", 2) != 0; count++) {
        const char *next = find(part, end, delimiter);
        if (!next || count == MAX_FIELDS || !add_part(form, part, next))
            return false;
        part = next + strlen(delimiter);
    }
    return true;
}

Form *form_parse(const char *type, const char *body, size_t size, Error *error)
{
    Form *form = g_new0(Form, 1);
    form->fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_field);
    g_autofree char *boundary = type ? capture(BOUNDARY, type, strlen(type)) : NULL;
    if (boundary && add_parts(form, boundary, body, body + size))
        return form;
    form_free(form);
    error_set(error, "send a whole multipart/form-data body of at most %d fields", MAX_FIELDS);
    return NULL;
}

void form_free(Form *form)
{
    if (!form)
        return;
    g_hash_table_unref(form->fields);
    g_free(form);
}

const GString *form_field(const Form *form, const char *name)
{
    return g_hash_table_lookup(form->fields, name);
}
