#include "daemon/clips/layout.h"

#include <stdbool.h>
#include <sys/stat.h>

#define SEGMENT_ENDING ".mkv"

char *layout_root(const char *storage)
{
    return g_build_filename(storage, "clips", NULL);
}

char *layout_clip(const char *root, const char *id)
{
    return g_build_filename(root, id, NULL);
}

char *layout_segment(const char *root, const char *id, int64_t start)
{
    return g_strdup_printf("%s/%s/%+" G_GINT64_FORMAT SEGMENT_ENDING, root, id, start);
}

GPtrArray *layout_list_clips(const char *root)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) event_id = g_regex_new("^\\d+\\.\\d{6}-[0-9a-z]{6}$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_regex_match(event_id, name, 0, NULL))
            g_ptr_array_add(ids, g_strdup(name));
    }
    return ids;
}

static void clear_file(void *data)
{
    g_free(((SegmentFile *)data)->path);
}

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const SegmentFile *)a)->start, second = ((const SegmentFile *)b)->start;
    return (first > second) - (first < second);
}

GArray *layout_list_segments(const char *root, const char *id)
{
    GArray *files = g_array_new(false, false, sizeof(SegmentFile));
    g_array_set_clear_func(files, clear_file);
    g_autofree char *clip = layout_clip(root, id);
    g_autoptr(GDir) folder = g_dir_open(clip, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        char *ending;
        int64_t start = g_ascii_strtoll(name, &ending, 10);
        g_autofree char *path = g_build_filename(clip, name, NULL);
        struct stat status;
        if (!g_str_equal(ending, SEGMENT_ENDING) || stat(path, &status) != 0)
            continue;
        SegmentFile file = {g_steal_pointer(&path), start, status.st_size,
                            (int64_t)status.st_nlink};
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_starts);
    return files;
}
