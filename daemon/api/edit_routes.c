#include "daemon/api/edit_routes.h"

#include "daemon/api/request_util.h"

typedef struct {
    SectionEdit edit;
    char *new_name; /* NULL once it is removed */
    const ApiContext *context;
    Exchange *exchange;
} EditJob;

static Reply show_result(const EditJob *job)
{
    unsigned status = job->edit.name ? MHD_HTTP_OK : MHD_HTTP_CREATED;
    const Camera *camera = job->new_name && g_str_equal(job->edit.kind, CAMERA_SECTION)
                               ? camera_set_find(job->context->camera_set, job->new_name)
                               : NULL;
    if (!camera)
        return (Reply){status, .body = json_object()};
    CameraStatus state = camera_status(camera);
    return (Reply){status, .body = camera_to_json(&state)};
}

static void finish_edit(void *data, const ReloadSummary *summary G_GNUC_UNUSED, const Error *error)
{
    g_autofree EditJob *job = data;
    if (error)
        exchange_answer(job->exchange,
                        job->edit.write_failed ? not_stored(error) : bad_request(error));
    else
        exchange_answer(job->exchange, show_result(job));
    json_decref(job->edit.changes);
    g_free(job->edit.name);
    g_free(job->new_name);
}

/* Of the section that the route names, or else of a new one. */
static Reply send_edit(const Request *request, const char *kind, json_t *changes,
                       const char *new_name)
{
    const ApiContext *context = request_context(request);
    EditJob *job = g_new(EditJob, 1);
    *job = (EditJob){{kind, g_strdup(request->name), .changes = json_incref(changes)},
                     g_strdup(new_name),
                     context,
                     request->exchange};
    context->edit(context->reload_data, &job->edit, finish_edit, job);
    return reply_later(request);
}

/* NULL unless the route names a section that was added, and is not hidden by one in the file. */
static const json_t *named_section(const Request *request, const char *kind)
{
    const Config *config = request_context(request)->config;
    return config_origin(config, kind, request->name) == ORIGIN_ADDED
               ? added_find(config->added, kind, request->name)
               : NULL;
}

static Reply not_editable(const Request *request, const char *kind)
{
    if (config_origin(request_context(request)->config, kind, request->name) == ORIGIN_NONE)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no %s %s", kind,
                           request->name);
    return reply_error(MHD_HTTP_CONFLICT, "read_only",
                       "%s %s is from the configuration file or the command line; change it there",
                       kind, request->name);
}

/* What can be refused without the disk is refused here, with its own status. */
static Reply change_section(const Request *request, const char *kind, const json_t *old)
{
    Error error;
    json_auto_t *changes = secret_object_parse(request->body, request->body_size, &error);
    json_auto_t *merged = changes ? added_merge(kind, old, changes, &error) : NULL;
    if (!merged)
        return bad_request(&error);
    const char *name = json_string_value(json_object_get(merged, "name"));
    if (g_strcmp0(name, request->name) != 0 &&
        config_origin(request_context(request)->config, kind, name) != ORIGIN_NONE)
        return reply_error(MHD_HTTP_CONFLICT, "exists", "name: there is already a %s %s", kind,
                           name);
    return send_edit(request, kind, changes, name);
}

static Reply remove_section(const Request *request, const char *kind)
{
    return named_section(request, kind) ? send_edit(request, kind, NULL, NULL)
                                        : not_editable(request, kind);
}

Reply post_camera(const Request *request)
{
    return change_section(request, CAMERA_SECTION, NULL);
}

Reply get_camera_settings(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    const json_t *added = named_section(request, CAMERA_SECTION);
    json_t *told = added ? added_camera_to_json(added)
                         : json_pack("{ss so}", "name", camera_name(camera), "source",
                                     text_or_null(camera_config(camera)->source_name));
    json_object_set_new(told, "read_only", json_boolean(!added));
    return reply_ok(told);
}

Reply patch_camera_settings(const Request *request)
{
    const json_t *old = named_section(request, CAMERA_SECTION);
    return old ? change_section(request, CAMERA_SECTION, old)
               : not_editable(request, CAMERA_SECTION);
}

Reply delete_camera(const Request *request)
{
    return remove_section(request, CAMERA_SECTION);
}

Reply post_webhook(const Request *request)
{
    return change_section(request, "webhook", NULL);
}

Reply delete_webhook(const Request *request)
{
    return remove_section(request, "webhook");
}
