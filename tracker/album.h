/* What a follower keeps of the frames it has seen, and the lessons that it draws from them. Older
 * views of the object are taught beside the newest, so one bad frame cannot lead it astray. */
#pragma once

#include "tracker/judge.h"

enum { ALBUM_PAGES = 8 };

typedef struct {
    Neighbourhood newest;
    Neighbourhood missized[2];        /* the newest, through too small and too large a window */
    Neighbourhood pages[ALBUM_PAGES]; /* the first view, and then a ring of later ones */
    int64_t views;                    /* since it was emptied, which setting this to 0 does */
} Album;

/* As neighbourhood_init. */
bool album_init(Album *album, const Window *window);
void album_clear(Album *album);

void album_add(Album *album, Scanned frame, Pose pose);

/* A few lessons for an update, from an album that is not empty. Returns their number. */
int album_lessons(Album *album, Random *random, Lesson lessons[MAX_LESSONS]);

/* Starts again with this view, and gives enough lessons to train on it alone. */
int album_first_lessons(Album *album, Scanned frame, Pose pose, Random *random,
                        Lesson lessons[MAX_LESSONS]);
