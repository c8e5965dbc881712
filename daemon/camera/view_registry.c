#include "daemon/camera/view_registry.h"

#include <jansson.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "base/url.h"
#include "learner/online/report.h"

enum { MAX_HASHES = 8 }; /* of a view; the oldest give way */

/* The strings are interned. */
typedef struct {
    const char *host; /* the source's name for showing */
    const char *path; /* a digest of the rest, which may hold a secret */
} SourceKey;

struct CameraView {
    const char *folder; /* under learned/ */
    const char *camera; /* that had it last */
    SourceKey source;   /* its host is NULL if the source now shows another view */
    const char *origin; /* the first host, which names its learned folders; NULL until confirmed */
    GArray *hashes;
    bool awaits_picture; /* the log has said so */
};

struct ViewRegistry {
    char *storage;
    GPtrArray *list;
    bool changed;
};

/* ---- The list and its file ---- */

static CameraView *add_view(ViewRegistry *registry, const char *folder, const char *camera)
{
    CameraView *view = g_new(CameraView, 1);
    *view = (CameraView){g_intern_string(folder), g_intern_string(camera),
                         .hashes = g_array_new(false, false, sizeof(PerceptualHash))};
    g_ptr_array_add(registry->list, view);
    return view;
}

static void free_view(void *view)
{
    g_array_unref(((CameraView *)view)->hashes);
    g_free(view);
}

static bool has_folder(const ViewRegistry *registry, const char *folder)
{
    for (guint i = 0; i < registry->list->len; i++) {
        if (g_str_equal(((CameraView *)registry->list->pdata[i])->folder, folder))
            return true;
    }
    return false;
}

static char *list_path(const ViewRegistry *registry)
{
    return g_build_filename(registry->storage, "views.json", NULL);
}

static const char *text_at(const json_t *object, const char *key)
{
    return g_intern_string(json_string_value(json_object_get(object, key)));
}

static bool parse_view(ViewRegistry *registry, const json_t *json)
{
    const char *folder = text_at(json, "folder"), *camera = text_at(json, "camera");
    if (!folder || !camera || !config_check_name("folder", folder, &(Error){""}) ||
        has_folder(registry, folder))
        return false;
    CameraView *view = add_view(registry, folder, camera);
    view->source = (SourceKey){text_at(json, "host"), text_at(json, "path")};
    view->origin = text_at(json, "origin");
    const json_t *hashes = json_object_get(json, "signatures");
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        const json_t *text = json_array_get(hashes, i);
        if (json_string_length(text) != HASH_LENGTH)
            return false;
        g_array_append_vals(view->hashes, json_string_value(text), 1);
    }
    return true;
}

static json_t *view_to_json(const CameraView *view)
{
    json_t *hashes = json_array();
    for (guint i = 0; i < view->hashes->len; i++)
        json_array_append_new(hashes,
                              json_string(g_array_index(view->hashes, PerceptualHash, i).text));
    // clang-format off
    return json_pack("{ss ss ss? ss? ss? so}",
        "folder", view->folder,
        "camera", view->camera,
        "host", view->source.host,
        "path", view->source.path,
        "origin", view->origin,
        "signatures", hashes);
    // clang-format on
}

static void read_list(ViewRegistry *registry)
{
    g_autofree char *path = list_path(registry);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    json_auto_t *list = json_load_file(path, 0, NULL);
    bool usable = json_is_array(list);
    for (size_t i = 0; usable && i < json_array_size(list); i++)
        usable = parse_view(registry, json_array_get(list, i));
    if (usable)
        return;
    g_ptr_array_set_size(registry->list, 0);
    log_line(LOG_ERR, "%s cannot be read; each camera takes the folder of its name%s", path,
             files_set_aside(path) ? ", and the file is set aside" : "");
}

ViewRegistry *view_registry_read(const char *storage)
{
    ViewRegistry *registry = g_new(ViewRegistry, 1);
    *registry =
        (ViewRegistry){g_strdup(storage), .list = g_ptr_array_new_with_free_func(free_view)};
    read_list(registry);
    /* A folder that is not listed, as none is in version 0.1.0, goes by its name. */
    g_autofree char *learned = g_build_filename(storage, "learned", NULL);
    g_autoptr(GDir) folders = g_dir_open(learned, 0, NULL);
    for (const char *name; folders && (name = g_dir_read_name(folders));) {
        if (!has_folder(registry, name))
            add_view(registry, name, name);
    }
    return registry;
}

void view_registry_free(ViewRegistry *registry)
{
    if (!registry)
        return;
    g_ptr_array_unref(registry->list);
    g_free(registry->storage);
    g_free(registry);
}

typedef struct {
    char *path;
    json_t *list;
} ListWrite;

static void write_list(void *data)
{
    const ListWrite *job = data;
    g_autofree char *text = json_dumps(job->list, JSON_INDENT(1));
    Error error;
    if (!(text ? files_write(job->path, text, strlen(text), &error) : error_no_memory(&error)))
        log_line(LOG_ERR, "the next start may not know which state is whose: %s", error.message);
}

static void free_list_write(void *data)
{
    g_autofree ListWrite *job = data;
    json_decref(job->list);
    g_free(job->path);
}

void view_registry_store(ViewRegistry *registry, WorkQueue *work_queue)
{
    if (!registry->changed)
        return;
    registry->changed = false;
    ListWrite job = {list_path(registry), json_array()};
    for (guint i = 0; i < registry->list->len; i++) {
        const CameraView *view = registry->list->pdata[i];
        if (view->origin)
            json_array_append_new(job.list, view_to_json(view));
    }
    work_queue_send(work_queue, (Job){write_list, free_list_write, g_memdup2(&job, sizeof job)});
}

/* ---- Deciding ---- */

/* The login is no part of it. */
static SourceKey key_of(const CameraConfig *config)
{
    Address address = {0};
    address_parse(config->source, &address, &(Error){""}); /* the configuration has been checked */
    const char *path = address.uri ? address.uri : config->source;
    if (g_str_has_prefix(path, config->source_name) && !config->source_is_file)
        path += strlen(config->source_name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *host = g_utf8_make_valid(config->source_name, -1);
    address_clear(&address);
    return (SourceKey){g_intern_string(host), g_intern_string(digest)};
}

static bool has_source(const CameraView *view, SourceKey source)
{
    return view->source.host == source.host && view->source.path == source.path;
}

static bool looks_like(const CameraView *view, const PerceptualHash *seen)
{
    for (guint i = 0; seen && i < view->hashes->len; i++) {
        if (perceptual_hashes_match(&g_array_index(view->hashes, PerceptualHash, i), seen))
            return true;
    }
    return false;
}

/* The reasons to give a view to a camera, from the strongest. */
typedef enum {
    SAME_CAMERA,
    RENAMED,
    SAME_PICTURE,
    SAME_CAMERA_IN_OTHER_LIGHT,
    SAME_BUT_FOR_HOST, /* until a picture says otherwise */
    UNLISTED_FOLDER,
    REASONS,
} Reason;

static bool holds(Reason reason, const CameraView *view, const ViewClaim *claim, SourceKey source)
{
    bool same_name = g_str_equal(view->camera, claim->config->name);
    bool same_path = view->source.path == source.path;
    bool comparable = claim->seen && view->hashes->len > 0;
    switch (reason) {
    case SAME_CAMERA:
        return same_name && has_source(view, source) &&
               (!claim->seen || looks_like(view, claim->seen));
    case RENAMED:
        return !same_name && has_source(view, source) &&
               (!claim->seen || looks_like(view, claim->seen));
    case SAME_PICTURE:
        return (same_name || same_path) && looks_like(view, claim->seen);
    case SAME_CAMERA_IN_OTHER_LIGHT:
        return same_name && has_source(view, source);
    case SAME_BUT_FOR_HOST:
        return same_name && same_path && view->source.host && !comparable;
    default:
        return same_name && !view->origin;
    }
}

static bool is_claimed(const CameraView *view, const ViewClaim *claims, int count)
{
    for (int i = 0; i < count; i++) {
        if (claims[i].view == view)
            return true;
    }
    return false;
}

static CameraView *new_view(ViewRegistry *registry, const char *camera)
{
    g_autoptr(GString) folder = g_string_new(camera);
    for (int number = 2; has_folder(registry, folder->str); number++)
        g_string_printf(folder, "%s-%d", camera, number);
    return add_view(registry, folder->str, camera);
}

void view_registry_assign(ViewRegistry *registry, ViewClaim *claims, int count)
{
    for (Reason reason = 0; reason < REASONS; reason++) {
        for (ViewClaim *claim = claims; claim < claims + count; claim++) {
            SourceKey source = claim->view ? (SourceKey){0} : key_of(claim->config);
            for (guint i = 0; !claim->view && i < registry->list->len; i++) {
                CameraView *view = registry->list->pdata[i];
                if (holds(reason, view, claim, source) && !is_claimed(view, claims, count))
                    claim->view = view;
            }
        }
    }
    for (ViewClaim *claim = claims; claim < claims + count; claim++) {
        if (!claim->view)
            claim->view = new_view(registry, claim->config->name);
    }
}

/* ---- Remembering ---- */

/* One that is known as another view's is not taken: two cameras may have swapped addresses. */
static void add_hash(ViewRegistry *registry, CameraView *view, const PerceptualHash *seen)
{
    for (guint i = 0; view->hashes->len > 0 && i < registry->list->len; i++) {
        if (looks_like(registry->list->pdata[i], seen))
            return;
    }
    if (view->hashes->len >= MAX_HASHES)
        g_array_remove_index(view->hashes, 0);
    g_array_append_vals(view->hashes, seen, 1);
    registry->changed = true;
}

static void log_change(const CameraView *view, const ViewClaim *claim, SourceKey source)
{
    const char *name = claim->config->name;
    if (!view->origin && !g_str_equal(view->folder, name))
        log_line(LOG_WARNING,
                 "camera %s: this is not known as its earlier view, so it starts afresh in "
                 "learned/%s; the old state "
                 "is kept, and comes back if the picture matches",
                 name, view->folder);
    else if (view->origin)
        log_line(LOG_INFO, "camera %s: %s, so it keeps the state of camera %s in learned/%s", name,
                 has_source(view, source)        ? "it has the same source"
                 : looks_like(view, claim->seen) ? "its picture matches"
                                                 : "only its host has changed",
                 view->camera, view->folder);
}

static void confirm(ViewRegistry *registry, const ViewClaim *claim)
{
    CameraView *view = claim->view;
    SourceKey source = key_of(claim->config);
    const char *name = g_intern_string(claim->config->name);
    if (!has_source(view, source) && view->hashes->len > 0 && !claim->seen) {
        if (!view->awaits_picture)
            log_line(LOG_INFO,
                     "camera %s: only its host has changed, so it keeps its state unless its "
                     "picture differs",
                     name);
        view->awaits_picture = true;
        return;
    }
    view->awaits_picture = false;
    if (!has_source(view, source) || view->camera != name) {
        log_change(view, claim, source);
        for (guint i = 0; i < registry->list->len; i++) {
            CameraView *earlier = registry->list->pdata[i];
            if (earlier->camera == name && has_source(earlier, source))
                earlier->source.host = NULL;
        }
        view->origin = view->origin ? view->origin : source.host;
        view->camera = name;
        view->source = source;
        registry->changed = true;
    }
    if (claim->seen)
        add_hash(registry, view, claim->seen);
}

void view_registry_confirm(ViewRegistry *registry, const ViewClaim *claims, int count)
{
    for (int i = 0; i < count; i++)
        confirm(registry, &claims[i]);
}

void view_registry_add_hash(ViewRegistry *registry, const CameraConfig *config,
                            const PerceptualHash *seen)
{
    SourceKey source = key_of(config);
    for (guint i = 0; i < registry->list->len; i++) {
        CameraView *view = registry->list->pdata[i];
        if (g_str_equal(view->camera, config->name) && has_source(view, source))
            add_hash(registry, view, seen);
    }
}

char *view_learned_folder(const ViewRegistry *registry, const ViewClaim *claim,
                          uint32_t model_checksum)
{
    const CameraView *view = claim->view;
    g_autofree char *identity =
        g_strdup_printf("%08x %s %s", model_checksum, METHOD_NAMES[claim->config->method],
                        view->origin ? view->origin : key_of(claim->config).host);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/learned/%s/%.12s", registry->storage, view->folder, digest);
}
