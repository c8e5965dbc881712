#include "daemon/http/request.h"

enum { MAX_FIELDS = 32, PARSER_BYTES = 65536 };

struct Form {
    GHashTable *fields;
    GString *current; /* NULL while a repeated field is passed over */
    int count;
};

static void free_field(void *field)
{
    g_string_free(field, true);
}

static enum MHD_Result take_piece(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                  const char *name, const char *filename G_GNUC_UNUSED,
                                  const char *type G_GNUC_UNUSED,
                                  const char *encoding G_GNUC_UNUSED, const char *piece,
                                  uint64_t offset, size_t size)
{
    Form *form = data;
    if (offset == 0) {
        if (!name || ++form->count > MAX_FIELDS)
            return MHD_NO;
        const GString *earlier = form_field(form, name);
        form->current = earlier && earlier->len ? NULL : g_string_new(NULL);
        if (form->current)
            g_hash_table_insert(form->fields, g_strdup(name), form->current);
    }
    if (form->current)
        g_string_append_len(form->current, piece, (gssize)size);
    return MHD_YES;
}

Form *form_parse(struct MHD_Connection *connection, const char *body, size_t size, Error *error)
{
    Form *form = g_new0(Form, 1);
    form->fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_field);
    struct MHD_PostProcessor *parser =
        MHD_create_post_processor(connection, PARSER_BYTES, take_piece, form);
    bool parsed = parser && MHD_post_process(parser, body, size) == MHD_YES;
    if (parser && MHD_destroy_post_processor(parser) == MHD_YES && parsed)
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
