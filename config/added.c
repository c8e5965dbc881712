#include "config/added.h"

#include <glib.h>
#include <string.h>

#include "base/files.h"
#include "base/url.h"
#include "config/config.h"

enum { MAX_VALUE_BYTES = 4096 }; /* as of a line in the file */

const char *const ADDED_KINDS[] = {CAMERA_SECTION, "webhook", NULL};

static const char *const CAMERA_KEYS[] = {
    "name",   "source", "record_source", "user", "password",   "tls_fingerprint",
    "rotate", "aspect", "labels",        "fps",  "min_height", "threshold",
    NULL};
static const char *const WEBHOOK_KEYS[] = {"name", "url",   "format", "chat", "header",   "camera",
                                           "zone", "label", "hours",  "days", "cooldown", NULL};

/* Those of a camera to which its login is sent. */
static const char *const URL_KEYS[] = {"source", "record_source", NULL};

static const char *text_at(const json_t *section, const char *key)
{
    return json_string_value(json_object_get(section, key));
}

/* ---- The file ---- */

static char *path_in(const char *storage)
{
    return g_build_filename(storage, "added.json", NULL);
}

json_t *added_read(const char *storage, Error *error)
{
    g_autofree char *path = path_in(storage);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_object();
    g_autofree char *text = text_load(path, error);
    if (!text)
        return NULL;
    json_auto_t *stored = json_loads(text, 0, NULL); /* its message could quote a password */
    json_auto_t *added = json_object();
    bool valid = json_is_object(stored);
    for (void *each = json_object_iter(stored); each; each = json_object_iter_next(stored, each)) {
        const json_t *list = json_object_iter_value(each);
        valid &= json_is_array(list);
        for (size_t i = 0; valid && i < json_array_size(list); i++) {
            SectionEdit edit = {json_object_iter_key(each), .changes = json_array_get(list, i)};
            valid = added_edit(added, &edit, error);
        }
    }
    if (!valid)
        error_set(error, "%s is damaged; restore it, or move it away and add its cameras again",
                  path);
    return valid ? g_steal_pointer(&added) : NULL;
}

bool added_write(const char *storage, const json_t *added, Error *error)
{
    g_autofree char *path = path_in(storage);
    g_autofree char *text = json_dumps(added, JSON_INDENT(1));
    return text ? files_write(path, text, strlen(text), error) : error_no_memory(error);
}

/* ---- One section ---- */

static bool check_key(const char *kind, const char *key, Error *error)
{
    const char *const *keys = g_str_equal(kind, CAMERA_SECTION) ? CAMERA_KEYS : WEBHOOK_KEYS;
    g_autofree char *known = g_strjoinv(", ", (char **)keys);
    return (g_strv_contains(keys, key) && (g_str_equal(key, "name") || setting_find(kind, key))) ||
           error_set(error, "it cannot be set here; these can: %s", known);
}

static bool set_value(json_t *section, const char *key, const json_t *value, Error *error)
{
    if (json_is_null(value)) {
        json_object_del(section, key);
        return true;
    }
    if (!json_is_number(value) && !json_is_string(value))
        return error_set(error, "expected a string, a number or null");
    g_autofree char *text = json_is_number(value)
                                ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
                                : g_strdup(json_string_value(value));
    if (!text || strlen(text) > MAX_VALUE_BYTES || g_regex_match_simple("[[:cntrl:]]", text, 0, 0))
        return error_set(error, "expected one line of at most %d bytes", MAX_VALUE_BYTES);
    if (!*text && !g_str_equal(key, "password"))
        return error_set(error, "it is empty");
    return json_object_set_new(section, key, json_string(text)) == 0 || error_no_memory(error);
}

/* An accent may be typed with its letter or after it, and looks the same. */
static bool tidy_name(const char *kind, json_t *section, Error *error)
{
    const char *name = text_at(section, "name");
    g_autofree char *composed = g_utf8_normalize(name ? name : "", -1, G_NORMALIZE_NFC);
    json_object_set_new(section, "name", json_string(g_strstrip(composed)));
    return config_check_name(kind, composed, error) || error_prefix(error, "name");
}

static bool parse_camera_url(const char *url, Address *address, Error *error)
{
    if (url && address_is_url(url)) {
        if (!address_parse(url, address, error))
            return false;
        if (address->kind != ADDRESS_FILE && address->kind != ADDRESS_DEVICE)
            return true;
        address_clear(address);
    }
    return error_set(error, "expected a URL such as rtsp://192.168.1.20/stream; a file or a device "
                            "can be set only in the configuration file");
}

/* Its scheme, host and port; NULL without one. */
static char *origin_at(const json_t *camera, const char *key)
{
    Address address = {0};
    parse_camera_url(text_at(camera, key), &address, &(Error){""});
    char *origin = g_strdup(address.name);
    address_clear(&address);
    return origin;
}

static bool has_origin(const json_t *camera, const char *origin)
{
    for (const char *const *key = URL_KEYS; *key; key++) {
        g_autofree char *own = origin_at(camera, *key);
        if (own && g_ascii_strcasecmp(own, origin) == 0)
            return true;
    }
    return false;
}

/* A value that has its own key goes before the URL's. */
static bool move_login(json_t *changes, const char *key, const char *value, Error *error)
{
    return !value || json_is_string(json_object_get(changes, key)) ||
           json_object_set_new(changes, key, json_string(value)) == 0 ||
           error_set(error, "its login is not UTF-8");
}

static bool tidy_url(json_t *changes, const char *key, Error *error)
{
    const char *url = text_at(changes, key);
    if (!url)
        return true;
    g_autofree char *trimmed = g_strstrip(g_strdup(url));
    Address address;
    if (!parse_camera_url(trimmed, &address, error))
        return false;
    json_object_set_new(changes, key, json_string(address.uri));
    bool moved = move_login(changes, "user", address.user, error) &&
                 move_login(changes, "password", address.password, error);
    address_clear(&address);
    return moved;
}

static bool tidy_urls(const json_t *old, json_t *changes, Error *error)
{
    for (const char *const *key = URL_KEYS; *key; key++) {
        if (!tidy_url(changes, *key, error))
            return error_prefix(error, "%s", *key);
    }
    bool keeps_password = text_at(old, "password") && !json_object_get(changes, "password");
    for (const char *const *key = URL_KEYS; keeps_password && *key; key++) {
        g_autofree char *origin = origin_at(changes, *key);
        if (origin && !has_origin(old, origin))
            return error_set(error, "password: the host has changed, so type the password again");
    }
    return true;
}

/* A number would be taken as a path. */
static bool check_urls(const json_t *camera, Error *error)
{
    for (const char *const *key = URL_KEYS; *key; key++) {
        const char *url = text_at(camera, *key);
        Address address = {0};
        if ((url || key == URL_KEYS) && !parse_camera_url(url, &address, error))
            return error_prefix(error, "%s", *key);
        address_clear(&address);
    }
    return true;
}

json_t *added_merge(const char *kind, const json_t *old, json_t *changes, Error *error)
{
    bool is_camera = g_str_equal(kind, CAMERA_SECTION);
    json_auto_t *tidy = json_copy(changes);
    if (is_camera && !tidy_urls(old, tidy, error))
        return NULL;
    json_auto_t *section = old ? json_deep_copy(old) : json_object();
    for (void *each = json_object_iter(tidy); each; each = json_object_iter_next(tidy, each)) {
        const char *key = json_object_iter_key(each);
        if (!check_key(kind, key, error) ||
            !set_value(section, key, json_object_iter_value(each), error)) {
            error_prefix(error, "%s", key);
            return NULL;
        }
    }
    bool valid = tidy_name(kind, section, error) && (!is_camera || check_urls(section, error));
    return valid ? g_steal_pointer(&section) : NULL;
}

json_t *added_camera_to_json(const json_t *camera)
{
    json_t *told = json_deep_copy(camera);
    for (const char *const *key = URL_KEYS; *key; key++) {
        g_autofree char *origin = origin_at(camera, *key);
        if (origin)
            json_object_set_new(told, *key, json_string(origin));
    }
    json_object_set_new(told, "has_password", json_boolean(json_object_del(told, "password") == 0));
    return told;
}

/* ---- The lists ---- */

/* The list's length if there is none. */
static size_t index_of(const json_t *list, const char *name)
{
    size_t i = 0;
    while (i < json_array_size(list) &&
           g_strcmp0(text_at(json_array_get(list, i), "name"), name) != 0)
        i++;
    return i;
}

json_t *added_find(const json_t *added, const char *kind, const char *name)
{
    const json_t *list = json_object_get(added, kind);
    return json_array_get(list, index_of(list, name));
}

/* A list of cameras with one renamed, or left out if `new_name` is NULL. g_free it. */
static char *list_after_edit(const char *list, const char *name, const char *new_name)
{
    if (g_str_equal(list, name))
        return g_strdup(new_name ? new_name : "");
    g_auto(GStrv) names = config_list_split(list);
    GString *after = g_string_new(NULL);
    for (char **each = names; *each; each++) {
        const char *kept = g_str_equal(*each, name) ? new_name : *each;
        if (kept)
            g_string_append_printf(after, "%s%s", after->len ? ", " : "", kept);
    }
    return g_string_free(after, FALSE);
}

/* A webhook that lost its last camera would alert of all. */
static bool update_webhooks(json_t *added, const char *camera, const char *new_name, Error *error)
{
    const json_t *webhooks = json_object_get(added, "webhook");
    for (size_t i = 0; i < json_array_size(webhooks); i++) {
        json_t *webhook = json_array_get(webhooks, i);
        const char *list = text_at(webhook, "camera");
        if (!list || !config_list_has(list, camera))
            continue;
        g_autofree char *after = list_after_edit(list, camera, new_name);
        if (!*after)
            return error_set(error, "the receiver %s alerts of this camera alone; remove it first",
                             text_at(webhook, "name"));
        json_object_set_new(webhook, "camera", json_string(after));
    }
    return true;
}

bool added_edit(json_t *added, const SectionEdit *edit, Error *error)
{
    if (!json_object_get(added, edit->kind))
        json_object_set_new(added, edit->kind, json_array());
    json_t *list = json_object_get(added, edit->kind);
    size_t index = index_of(list, edit->name);
    const json_t *old = json_array_get(list, index);
    if (edit->name && !old)
        return error_set(error, "there is no %s %s any more", edit->kind, edit->name);
    bool edits_camera = edit->name && g_str_equal(edit->kind, CAMERA_SECTION);
    if (!edit->changes)
        return (!edits_camera || update_webhooks(added, edit->name, NULL, error)) &&
               json_array_remove(list, index) == 0;

    json_auto_t *section = added_merge(edit->kind, old, edit->changes, error);
    if (!section)
        return false;
    const json_t *namesake = added_find(added, edit->kind, text_at(section, "name"));
    if (namesake && namesake != old)
        return error_set(error, "name: there is already a %s of that name", edit->kind);
    if (edits_camera && !update_webhooks(added, edit->name, text_at(section, "name"), error))
        return false;
    return (old ? json_array_set(list, index, section) : json_array_append(list, section)) == 0 ||
           error_no_memory(error);
}
