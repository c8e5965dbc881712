#include "daemon/clips/catalogue.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "daemon/clips/layout.h"

enum {
    MEGABYTE = 1000000,

    /* Clips leave a twentieth of the disk free, or this much, for the database and for others. */
    RESERVE_PARTS = 20,
    LARGEST_RESERVE = 1000 * MEGABYTE,
};

typedef struct {
    int64_t began;
    bool open;
    char id[];
} Entry;

static void insert(Catalogue *catalogue, const char *id, int64_t began, bool open)
{
    size_t size = strlen(id) + 1;
    Entry *entry = g_malloc(sizeof *entry + size);
    *entry = (Entry){began, open};
    memcpy(entry->id, id, size);
    g_hash_table_replace(catalogue->clips, entry->id, entry);
}

Catalogue *catalogue_open(const char *storage)
{
    Catalogue *catalogue = g_new0(Catalogue, 1);
    catalogue->root = layout_root(storage);
    catalogue->clips = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    int64_t now = g_get_monotonic_time();
    g_autoptr(GPtrArray) ids = layout_list_clips(catalogue->root);
    for (guint i = 0; i < ids->len; i++) {
        insert(catalogue, ids->pdata[i], now, false);
        g_autoptr(GArray) files = layout_list_segments(catalogue->root, ids->pdata[i]);
        for (guint j = 0; j < files->len; j++) {
            const SegmentFile *file = &g_array_index(files, SegmentFile, j);
            catalogue->bytes += file->size / MAX(file->links, 1);
        }
    }
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    if (!catalogue)
        return;
    g_hash_table_unref(catalogue->clips);
    g_free(catalogue->root);
    g_free(catalogue);
}

bool catalogue_add(Catalogue *catalogue, const char *id, int64_t began, Error *error)
{
    g_autofree char *folder = layout_clip(catalogue->root, id);
    if (!files_make_folder(folder))
        return error_set(error, "%s", g_strerror(errno));
    insert(catalogue, id, began, true);
    return true;
}

void catalogue_set_age(Catalogue *catalogue, const char *id, int64_t age)
{
    Entry *entry = g_hash_table_lookup(catalogue->clips, id);
    if (entry)
        entry->began = MIN(entry->began, g_get_monotonic_time() - age);
}

static bool delete_segment(Catalogue *catalogue, const SegmentFile *file)
{
    bool deleted = unlink(file->path) == 0;
    if (deleted && file->links == 1)
        catalogue->bytes -= file->size;
    return deleted;
}

static void delete_after(Catalogue *catalogue, const char *id, int64_t until)
{
    g_autoptr(GArray) files = layout_list_segments(catalogue->root, id);
    for (guint i = 0; i < files->len; i++) {
        const SegmentFile *file = &g_array_index(files, SegmentFile, i);
        if (file->start > until)
            delete_segment(catalogue, file);
    }
}

void catalogue_close(Catalogue *catalogue, const char *id, int64_t until)
{
    Entry *entry = g_hash_table_lookup(catalogue->clips, id);
    if (entry)
        entry->open = false;
    delete_after(catalogue, id, until);
}

void catalogue_delete(Catalogue *catalogue, const char *id)
{
    delete_after(catalogue, id, INT64_MIN);
    g_autofree char *folder = layout_clip(catalogue->root, id);
    rmdir(folder);
    g_hash_table_remove(catalogue->clips, id);
    if (g_hash_table_size(catalogue->clips) == 0)
        catalogue->bytes = 0; /* whatever others have deleted or linked meanwhile */
}

/* ---- Limits ---- */

static bool has_room(const Catalogue *catalogue, const ClipsConfig *limits, Error *error)
{
    if (catalogue->bytes > (int64_t)limits->max_megabytes * MEGABYTE)
        return error_set(error, "[clips] max_megabytes is too small for the events under way");
    struct statvfs disk;
    if (statvfs(catalogue->root, &disk) != 0)
        return true; /* there is no clip yet, or writing will tell what is wrong */
    uint64_t reserve =
        MIN((uint64_t)disk.f_blocks * disk.f_frsize / RESERVE_PARTS, LARGEST_RESERVE);
    return (uint64_t)disk.f_bavail * disk.f_frsize >= reserve ||
           error_set(error, "the disk has less than %d MB free", (int)(reserve / MEGABYTE));
}

static int compare_ages(const void *a, const void *b)
{
    const Entry *first = a, *second = b;
    if (first->began != second->began)
        return first->began < second->began ? -1 : 1;
    return strcmp(first->id, second->id);
}

/* The open or the closed clips that began before a time, oldest first. */
static GList *select_clips(const Catalogue *catalogue, bool open, int64_t before)
{
    GList *chosen = NULL;
    GHashTableIter clips;
    g_hash_table_iter_init(&clips, catalogue->clips);
    for (void *value; g_hash_table_iter_next(&clips, NULL, &value);) {
        const Entry *entry = value;
        if (entry->open == open && entry->began < before)
            chosen = g_list_prepend(chosen, value);
    }
    return g_list_sort(chosen, compare_ages);
}

/* Deletes the first segment of each, unless it is still being written. False if there was none. */
static bool shorten_open_clips(Catalogue *catalogue)
{
    bool shortened = false;
    g_autoptr(GList) open = select_clips(catalogue, true, INT64_MAX);
    for (const GList *link = open; link; link = link->next) {
        g_autoptr(GArray) files = layout_list_segments(catalogue->root, ((Entry *)link->data)->id);
        if (files->len > 1)
            shortened |= delete_segment(catalogue, &g_array_index(files, SegmentFile, 0));
    }
    return shortened;
}

bool catalogue_enforce(Catalogue *catalogue, const ClipsConfig *limits, Error *error)
{
    int64_t expiry = g_get_monotonic_time() - (int64_t)(limits->keep_days * G_TIME_SPAN_DAY);
    g_autoptr(GList) closed =
        select_clips(catalogue, false, has_room(catalogue, limits, error) ? expiry : INT64_MAX);
    for (const GList *link = closed; link; link = link->next) {
        const Entry *entry = link->data;
        if (entry->began >= expiry && has_room(catalogue, limits, error))
            break;
        catalogue_delete(catalogue, entry->id);
    }
    while (!has_room(catalogue, limits, error)) {
        if (!shorten_open_clips(catalogue))
            return false;
    }
    return true;
}
