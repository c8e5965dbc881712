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
    atomic_bool marked; /* set by an analysis thread while the capture thread clears it */

    int max_halvings;

    /* The capture thread's. */
    Buffer halved;
    double taken_at; /* stream time */

    uv_mutex_t lock; /* guards these two */
    GQueue frames;   /* oldest first */
    size_t bytes;
};

static void jpeg_frame_free(void *data)
{
    JpegFrame *jpeg_frame = data;
    g_bytes_unref(jpeg_frame->jpeg);
    g_free(jpeg_frame);
}

RecentFrames *recent_frames_new(const Window *window, int min_height)
{
    RecentFrames *recent = g_new0(RecentFrames, 1);
    /* Level 0 is the last to need every pixel. */
    recent->max_halvings = MAX(0, level_for_height(window, (float)min_height)) / LEVELS_PER_OCTAVE;
    recent->taken_at = -G_MAXDOUBLE;
    uv_mutex_init(&recent->lock);
    return recent;
}

void recent_frames_free(RecentFrames *recent)
{
    g_queue_clear_full(&recent->frames, jpeg_frame_free);
    buffer_release(&recent->halved);
    uv_mutex_destroy(&recent->lock);
    g_free(recent);
}

void recent_frames_mark(RecentFrames *recent)
{
    atomic_store(&recent->marked, true);
}

/* No JPEG on failure. An odd last row or column is left out, since the encoder would read past it.
 */
static JpegFrame encode(const RecentFrames *recent, const Frame *frame, int64_t time,
                        Buffer *halved)
{
    JpegFrame jpeg_frame = {.time = time,
                            .width = resize_side(frame->y.width, 0),
                            .height = resize_side(frame->y.height, 0),
                            .full_range = frame->full_range,
                            .pixel_aspect = frame->pixel_aspect};
    while (jpeg_frame.halvings < recent->max_halvings &&
           resize_side(MIN(jpeg_frame.width, jpeg_frame.height), jpeg_frame.halvings + 1) >=
               SHORTEST_SIDE)
        jpeg_frame.halvings++;
    Frame reduced;
    if (resize_down(frame, jpeg_frame.halvings, halved, &reduced))
        jpeg_frame.jpeg = frame_to_raw_jpeg(&reduced);
    return jpeg_frame;
}

JpegFrame recent_frames_encode(const RecentFrames *recent, const Frame *frame, int64_t time)
{
    Buffer halved = {0};
    JpegFrame jpeg_frame = encode(recent, frame, time, &halved);
    buffer_release(&halved);
    return jpeg_frame;
}

static void discard(RecentFrames *recent, JpegFrame *jpeg_frame)
{
    recent->bytes -= g_bytes_get_size(jpeg_frame->jpeg);
    jpeg_frame_free(jpeg_frame);
}

void recent_frames_offer(RecentFrames *recent, const Frame *frame, double seconds, int64_t time)
{
    if (seconds - recent->taken_at < GAP || !atomic_exchange(&recent->marked, false))
        return;
    recent->taken_at = seconds;
    JpegFrame jpeg_frame = encode(recent, frame, time, &recent->halved);
    if (!jpeg_frame.jpeg)
        return;
    size_t budget = (size_t)resize_side(jpeg_frame.width, jpeg_frame.halvings) *
                    (size_t)resize_side(jpeg_frame.height, jpeg_frame.halvings) *
                    RECENT_FRAMES_BYTES_PER_PIXEL;

    uv_mutex_lock(&recent->lock);
    g_queue_push_tail(&recent->frames, g_memdup2(&jpeg_frame, sizeof jpeg_frame));
    recent->bytes += g_bytes_get_size(jpeg_frame.jpeg);
    while (recent->bytes > budget && recent->frames.length > 1)
        discard(recent, g_queue_pop_head(&recent->frames));
    uv_mutex_unlock(&recent->lock);
}

bool recent_frames_nearest(RecentFrames *recent, int64_t time, JpegFrame *jpeg_frame,
                           int64_t *oldest)
{
    uv_mutex_lock(&recent->lock);
    const JpegFrame *first = g_queue_peek_head(&recent->frames);
    if (first) {
        *oldest = first->time;
        *jpeg_frame = *first;
        for (const GList *link = recent->frames.head; link; link = link->next) {
            const JpegFrame *other = link->data;
            if (ABS(other->time - time) < ABS(jpeg_frame->time - time))
                *jpeg_frame = *other;
        }
        g_bytes_ref(jpeg_frame->jpeg);
    }
    uv_mutex_unlock(&recent->lock);
    return first != NULL;
}

/* As recent_frames_decode, but at the JPEG's size. */
static void *decode(const JpegFrame *jpeg_frame, Frame *frame, Error *error)
{
    int width = resize_side(jpeg_frame->width, jpeg_frame->halvings);
    int height = resize_side(jpeg_frame->height, jpeg_frame->halvings);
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
                     .full_range = jpeg_frame->full_range};
    bool decoded = tjDecompressToYUVPlanes(decoder, g_bytes_get_data(jpeg_frame->jpeg, NULL),
                                           g_bytes_get_size(jpeg_frame->jpeg), planes, width, NULL,
                                           height, 0) == 0 ||
                   error_set(error, "cannot decode the picture: %s", tjGetErrorStr2(decoder));
    tjDestroy(decoder);
    if (decoded)
        return pixels;
    g_free(pixels);
    return NULL;
}

void *recent_frames_decode(const JpegFrame *jpeg_frame, Frame *frame, Error *error)
{
    Frame reduced;
    g_autofree void *decoded = decode(jpeg_frame, &reduced, error);
    if (!decoded)
        return NULL;
    void *pixels =
        resize_up(&reduced, jpeg_frame->halvings, jpeg_frame->width, jpeg_frame->height, frame);
    frame->pixel_aspect = jpeg_frame->pixel_aspect;
    if (!pixels)
        error_no_memory(error);
    return pixels;
}
