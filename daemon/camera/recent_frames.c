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

    uv_mutex_t lock; /* guards the frames */
    GQueue frames;   /* oldest first */
};

static RecentFrame sized_as(const Frame *frame, int64_t time)
{
    return (RecentFrame){.time = time,
                         .width = resize_side(frame->y.width, 0),
                         .height = resize_side(frame->y.height, 0)};
}

RecentFrame recent_frame_of(FrameRef *decoded, int64_t time)
{
    RecentFrame frame = sized_as(frame_ref_frame(decoded), time);
    frame.decoded = frame_ref_keep(decoded);
    return frame;
}

void recent_frame_clear(RecentFrame *frame)
{
    frame_ref_release(frame->decoded);
    gop_release(frame->encoded.gop);
    g_bytes_unref(frame->jpeg);
    *frame = (RecentFrame){0};
}

static void recent_frame_free(void *frame)
{
    recent_frame_clear(frame);
    g_free(frame);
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
    g_queue_clear_full(&recent->frames, recent_frame_free);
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
static void encode(RecentFrames *recent, const Frame *frame, RecentFrame *kept)
{
    kept->full_range = frame->full_range;
    kept->pixel_aspect = frame->pixel_aspect;
    while (kept->halvings < recent->max_halvings &&
           resize_side(MIN(kept->width, kept->height), kept->halvings + 1) >= SHORTEST_SIDE)
        kept->halvings++;
    Frame reduced;
    if (resize_down(frame, kept->halvings, &recent->halved, &reduced))
        kept->jpeg = frame_to_raw_jpeg(&reduced);
}

/* Counts back from the newest frame, which always stays, as do those that share its memory. */
static void keep_within(GQueue *frames, size_t budget)
{
    guint staying = 0;
    size_t bytes = 0;
    const Gop *counted = NULL;
    for (const GList *link = frames->tail; link; link = link->prev, staying++) {
        const RecentFrame *frame = link->data;
        if (!frame->jpeg && frame->encoded.gop == counted)
            continue;
        counted = frame->encoded.gop;
        bytes += frame->jpeg ? g_bytes_get_size(frame->jpeg) : gop_bytes(frame->encoded.gop);
        if (bytes > budget && staying > 0)
            break;
    }
    while (frames->length > staying)
        recent_frame_free(g_queue_pop_head(frames));
}

void recent_frames_offer(RecentFrames *recent, const SourceFrame *frame, int64_t time)
{
    if (frame->seconds - recent->taken_at < GAP || !atomic_exchange(&recent->marked, false))
        return;
    recent->taken_at = frame->seconds;
    RecentFrame kept = sized_as(&frame->frame, time);
    kept.encoded = frame->encoded;
    if (!gop_keep(kept.encoded.gop))
        encode(recent, &frame->frame, &kept);
    if (!recent_frame_exists(&kept))
        return;
    size_t budget = (size_t)resize_side(kept.width, kept.halvings) *
                    (size_t)resize_side(kept.height, kept.halvings) * RECENT_FRAMES_BYTES_PER_PIXEL;

    uv_mutex_lock(&recent->lock);
    g_queue_push_tail(&recent->frames, g_memdup2(&kept, sizeof kept));
    keep_within(&recent->frames, MIN(budget, RECENT_FRAMES_MAX_BYTES));
    uv_mutex_unlock(&recent->lock);
}

bool recent_frames_nearest(RecentFrames *recent, int64_t time, RecentFrame *frame, int64_t *oldest)
{
    uv_mutex_lock(&recent->lock);
    const RecentFrame *first = g_queue_peek_head(&recent->frames);
    if (first) {
        *oldest = first->time;
        *frame = *first;
        for (const GList *link = recent->frames.head; link; link = link->next) {
            const RecentFrame *other = link->data;
            if (ABS(other->time - time) < ABS(frame->time - time))
                *frame = *other;
        }
        if (!gop_keep(frame->encoded.gop))
            g_bytes_ref(frame->jpeg);
    }
    uv_mutex_unlock(&recent->lock);
    return first != NULL;
}

/* ---- Decoding ---- */

/* Returns the memory that `frame` views, to g_free; NULL on failure. */
static void *decompress(const RecentFrame *jpeg_frame, Frame *frame, Error *error)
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

static Image *decode_jpeg(const RecentFrame *jpeg_frame, Error *error)
{
    Frame reduced, whole;
    g_autofree void *decoded = decompress(jpeg_frame, &reduced, error);
    if (!decoded)
        return NULL;
    g_autofree void *pixels =
        resize_up(&reduced, jpeg_frame->halvings, jpeg_frame->width, jpeg_frame->height, &whole);
    if (!pixels) {
        error_no_memory(error);
        return NULL;
    }
    whole.pixel_aspect = jpeg_frame->pixel_aspect;
    return image_copy(&whole, error);
}

Image *recent_frame_decode(const RecentFrame *frame, Error *error)
{
    if (frame->decoded)
        return image_copy(frame_ref_frame(frame->decoded), error);
    if (frame->jpeg)
        return decode_jpeg(frame, error);
    SourceFrame replayed;
    if (!source_replay(&frame->encoded, &replayed, error))
        return NULL;
    Image *image = image_copy(&replayed.frame, error);
    source_frame_release(&replayed);
    return image;
}
