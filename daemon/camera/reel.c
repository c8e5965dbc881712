#include "daemon/camera/reel.h"

#include <stdatomic.h>
#include <turbojpeg.h>
#include <uv.h>

#include "daemon/camera/photo.h"
#include "daemon/camera/rescale.h"
#include "detector/pyramid.h"

/* Seconds between pictures, less a little so that a frame that is just early counts. */
static const double GAP = 0.49;

enum {
    SHORTEST_SIDE = 16, /* pixels; no picture is halved to less */
};

struct Reel {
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
    Shot *shot = data;
    g_bytes_unref(shot->jpeg);
    g_free(shot);
}

Reel *reel_new(const Window *window, int min_height)
{
    Reel *reel = g_new0(Reel, 1);
    /* Level 0 is the last to need every pixel. */
    reel->most_halvings = MAX(0, level_for_height(window, (float)min_height)) / LEVELS_PER_OCTAVE;
    reel->taken_at = -G_MAXDOUBLE;
    uv_mutex_init(&reel->lock);
    return reel;
}

void reel_free(Reel *reel)
{
    g_queue_clear_full(&reel->shots, shot_free);
    buffer_release(&reel->halved);
    uv_mutex_destroy(&reel->lock);
    g_free(reel);
}

void reel_mark(Reel *reel)
{
    atomic_store(&reel->marked, true);
}

/* No JPEG on failure. An odd last row or column is left out, since the encoder would read past it.
 */
static Shot shoot(const Reel *reel, const Frame *frame, int64_t time, Buffer *halved)
{
    Shot shot = {.time = time,
                 .width = rescale_side(frame->y.width, 0),
                 .height = rescale_side(frame->y.height, 0),
                 .full_range = frame->full_range};
    while (shot.halvings < reel->most_halvings &&
           rescale_side(MIN(shot.width, shot.height), shot.halvings + 1) >= SHORTEST_SIDE)
        shot.halvings++;
    Frame reduced;
    if (rescale_down(frame, shot.halvings, halved, &reduced))
        shot.jpeg = photo_encode(&reduced);
    return shot;
}

Shot reel_shoot(const Reel *reel, const Frame *frame, int64_t time)
{
    Buffer halved = {0};
    Shot shot = shoot(reel, frame, time, &halved);
    buffer_release(&halved);
    return shot;
}

static void discard(Reel *reel, Shot *shot)
{
    reel->bytes -= g_bytes_get_size(shot->jpeg);
    shot_free(shot);
}

void reel_offer(Reel *reel, const Frame *frame, double seconds, int64_t time)
{
    if (seconds - reel->taken_at < GAP || !atomic_exchange(&reel->marked, false))
        return;
    reel->taken_at = seconds;
    Shot shot = shoot(reel, frame, time, &reel->halved);
    if (!shot.jpeg)
        return;
    size_t budget = (size_t)rescale_side(shot.width, shot.halvings) *
                    (size_t)rescale_side(shot.height, shot.halvings) * REEL_BYTES_PER_PIXEL;

    uv_mutex_lock(&reel->lock);
    g_queue_push_tail(&reel->shots, g_memdup2(&shot, sizeof shot));
    reel->bytes += g_bytes_get_size(shot.jpeg);
    while (reel->bytes > budget && reel->shots.length > 1)
        discard(reel, g_queue_pop_head(&reel->shots));
    uv_mutex_unlock(&reel->lock);
}

bool reel_nearest(Reel *reel, int64_t time, Shot *shot, int64_t *oldest)
{
    uv_mutex_lock(&reel->lock);
    const Shot *first = g_queue_peek_head(&reel->shots);
    if (first) {
        *oldest = first->time;
        *shot = *first;
        for (const GList *link = reel->shots.head; link; link = link->next) {
            const Shot *other = link->data;
            if (ABS(other->time - time) < ABS(shot->time - time))
                *shot = *other;
        }
        g_bytes_ref(shot->jpeg);
    }
    uv_mutex_unlock(&reel->lock);
    return first != NULL;
}

/* As shot_decode, but at the JPEG's size. */
static void *decode(const Shot *shot, Frame *frame, Error *error)
{
    int width = rescale_side(shot->width, shot->halvings);
    int height = rescale_side(shot->height, shot->halvings);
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

void *shot_decode(const Shot *shot, Frame *frame, Error *error)
{
    Frame reduced;
    g_autofree void *decoded = decode(shot, &reduced, error);
    if (!decoded)
        return NULL;
    void *pixels = rescale_up(&reduced, shot->halvings, shot->width, shot->height, frame);
    if (!pixels)
        error_no_memory(error);
    return pixels;
}
