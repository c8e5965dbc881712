#include "daemon/camera/recent_frames.h"

#include <stdatomic.h>
#include <turbojpeg.h>
#include <uv.h>

#include "detector/pyramid.h"
#include "media/image/jpeg.h"
#include "media/image/resize.h"

/* Seconds between pictures, less a little so that a frame that is just early counts. */
static const double GAP = 0.49;

enum {
    SHORTEST_SIDE = 16, /* pixels; no picture is halved to less */
};

struct RecentFrames {
    atomic_bool marked; /* set by the hot side while the feed clears it */

    int most_halvings;

    /* The feed's. */
    Buffer halved;
    double taken_at; /* stream time */

    uv_mutex_t lock; /* guards these two */
    GQueue shots;    /* oldest first */
    size_t bytes;
};

static void shot_free(void *data)
{
    JpegFrame *shot = data;
    g_bytes_unref(shot->jpeg);
    g_free(shot);
}

RecentFrames *recent_frames_new(const Window *window, int min_height)
{
    RecentFrames *recent_frames = g_new0(RecentFrames, 1);
    /* Level 0 is the last to need every pixel. */
    recent_frames->most_halvings =
        MAX(0, level_for_height(window, (float)min_height)) / LEVELS_PER_OCTAVE;
    recent_frames->taken_at = -G_MAXDOUBLE;
    uv_mutex_init(&recent_frames->lock);
    return recent_frames;
}

void recent_frames_free(RecentFrames *recent_frames)
{
    g_queue_clear_full(&recent_frames->shots, shot_free);
    buffer_release(&recent_frames->halved);
    uv_mutex_destroy(&recent_frames->lock);
    g_free(recent_frames);
}

void recent_frames_mark(RecentFrames *recent_frames)
{
    atomic_store(&recent_frames->marked, true);
}

/* No JPEG on failure. An odd last row or column is left out, since the encoder would read past it.
 */
static JpegFrame shoot(const RecentFrames *recent_frames, const Frame *frame, int64_t time,
                       Buffer *halved)
{
    JpegFrame shot = {.time = time,
                      .width = resize_side(frame->y.width, 0),
                      .height = resize_side(frame->y.height, 0),
                      .full_range = frame->full_range};
    while (shot.halvings < recent_frames->most_halvings &&
           resize_side(MIN(shot.width, shot.height), shot.halvings + 1) >= SHORTEST_SIDE)
        shot.halvings++;
    Frame reduced;
    if (resize_down(frame, shot.halvings, halved, &reduced))
        shot.jpeg = frame_to_raw_jpeg(&reduced);
    return shot;
}

JpegFrame recent_frames_encode(const RecentFrames *recent_frames, const Frame *frame, int64_t time)
{
    Buffer halved = {0};
    JpegFrame shot = shoot(recent_frames, frame, time, &halved);
    buffer_release(&halved);
    return shot;
}

static void discard(RecentFrames *recent_frames, JpegFrame *shot)
{
    recent_frames->bytes -= g_bytes_get_size(shot->jpeg);
    shot_free(shot);
}

void recent_frames_offer(RecentFrames *recent_frames, const Frame *frame, double seconds,
                         int64_t time)
{
    if (seconds - recent_frames->taken_at < GAP || !atomic_exchange(&recent_frames->marked, false))
        return;
    recent_frames->taken_at = seconds;
    JpegFrame shot = shoot(recent_frames, frame, time, &recent_frames->halved);
    if (!shot.jpeg)
        return;
    size_t budget = (size_t)resize_side(shot.width, shot.halvings) *
                    (size_t)resize_side(shot.height, shot.halvings) * RECENT_FRAMES_BYTES_PER_PIXEL;

    uv_mutex_lock(&recent_frames->lock);
    g_queue_push_tail(&recent_frames->shots, g_memdup2(&shot, sizeof shot));
    recent_frames->bytes += g_bytes_get_size(shot.jpeg);
    while (recent_frames->bytes > budget && recent_frames->shots.length > 1)
        discard(recent_frames, g_queue_pop_head(&recent_frames->shots));
    uv_mutex_unlock(&recent_frames->lock);
}

bool recent_frames_nearest(RecentFrames *recent_frames, int64_t time, JpegFrame *shot,
                           int64_t *oldest)
{
    uv_mutex_lock(&recent_frames->lock);
    const JpegFrame *first = g_queue_peek_head(&recent_frames->shots);
    if (first) {
        *oldest = first->time;
        *shot = *first;
        for (const GList *link = recent_frames->shots.head; link; link = link->next) {
            const JpegFrame *other = link->data;
            if (ABS(other->time - time) < ABS(shot->time - time))
                *shot = *other;
        }
        g_bytes_ref(shot->jpeg);
    }
    uv_mutex_unlock(&recent_frames->lock);
    return first != NULL;
}

/* As shot_decode, but at the JPEG's size. */
static void *decode(const JpegFrame *shot, Frame *frame, Error *error)
{
    int width = resize_side(shot->width, shot->halvings);
    int height = resize_side(shot->height, shot->halvings);
    size_t luma = (size_t)width * (size_t)height;
    uint8_t *pixels = g_try_malloc(luma + luma / 2);
    tjhandle decoder = pixels ? tjInitDecompress() : NULL;
    if (!decoder) {
        g_free(pixels);
        error_no_memory(error);
        return NULL;
    }
    uint8_t *planes[] = {pixels, pixels + luma, pixels + luma + luma / 4};
    *frame = (Frame){{planes[0], width, width, height},
                     {planes[1], width / 2, width / 2, height / 2},
                     {planes[2], width / 2, width / 2, height / 2},
                     shot->full_range};
    bool decoded = tjDecompressToYUVPlanes(decoder, g_bytes_get_data(shot->jpeg, NULL),
                                           g_bytes_get_size(shot->jpeg), planes, width, NULL,
                                           height, 0) == 0 ||
                   error_set(error, "cannot decode the picture: %s", tjGetErrorStr2(decoder));
    tjDestroy(decoder);
    if (decoded)
        return pixels;
    g_free(pixels);
    return NULL;
}

void *shot_decode(const JpegFrame *shot, Frame *frame, Error *error)
{
    Frame reduced;
    g_autofree void *decoded = decode(shot, &reduced, error);
    if (!decoded)
        return NULL;
    void *pixels = resize_up(&reduced, shot->halvings, shot->width, shot->height, frame);
    if (!pixels)
        error_no_memory(error);
    return pixels;
}
