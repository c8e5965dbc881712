/* Where clips lie: STORAGE/clips/EVENT/START.mkv. A clip is a folder of segments, each named by the
 * microseconds from the event's start to its own. Events that overlap have hard links to the same
 * segments, so the file system frees each one with the last event that it belongs to. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *path;
    int64_t start; /* from the event's */
    int64_t size;
    int64_t links;
} SegmentFile;

/* g_free these three. `root` is what the first gives. */
char *layout_root(const char *storage);
char *layout_clip(const char *root, const char *id);
char *layout_segment(const char *root, const char *id, int64_t start);

/* The ids of the clips. What is not named like an event is not egret's, and is left out. */
GPtrArray *layout_list_clips(const char *root);

/* A clip's SegmentFile, earliest first. */
GArray *layout_list_segments(const char *root, const char *id);
