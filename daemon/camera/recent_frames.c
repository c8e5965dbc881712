#include "daemon/camera/recent_frames.h"

#include <libyuv.h>
#include <stdatomic.h>
#include <turbojpeg.h>
#include <uv.h>

#include "detector/pyramid.h"
#include "media/image/resize.h"

/* Seconds between pictures, less a little so that a frame that is just early counts. Copies
 * are as far apart as crop_sample still finds someone who walks. */
static const double GAP = 0.49, COPY_GAP = 0.99;

enum {
    SHORTEST_SIDE = 16, /* pixels; no picture is halved to less */
};

struct RecentFrames {
    atomic_bool marked; /* set by an analysis thread while the capture thread clears it */

    int max_halvings;

    /* The capture thread's. */
    Buffer halved;
    double taken_at; /* stream time */
    bool has_video;  /* a frame has been kept as it was encoded */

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
    g_bytes_unref(frame->copy);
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

static size_t packed_bytes(const RecentFrame *kept)
{
    return image_bytes(resize_side(kept->width, kept->halvings),
                       resize_side(kept->height, kept->halvings));
}

/* Views that many bytes. */
static Frame packed_frame(const RecentFrame *kept, const uint8_t *pixels)
{
    int width = resize_side(kept->width, kept->halvings);
    int height = resize_side(kept->height, kept->halvings);
    size_t luma = (size_t)width * (size_t)height;
    return (Frame){{pixels, width, width, height},
                   {pixels + luma, width / 2, width / 2, height / 2},
                   {pixels + luma + luma / 4, width / 2, width / 2, height / 2},
                   .full_range = kept->full_range};
}

/* No copy when out of memory. */
static void copy_pixels(RecentFrames *recent, const Frame *frame, RecentFrame *kept)
{
    kept->full_range = frame->full_range;
    kept->pixel_aspect = frame->pixel_aspect;
    while (kept->halvings < recent->max_halvings &&
           resize_side(MIN(kept->width, kept->height), kept->halvings + 1) >= SHORTEST_SIDE)
        kept->halvings++;
    Frame from;
    uint8_t *pixels = resize_down(frame, kept->halvings, &recent->halved, &from)
                          ? g_try_malloc(packed_bytes(kept))
                          : NULL;
    if (!pixels)
        return;
    Frame to = packed_frame(kept, pixels);
    I420Copy(from.y.data, (int)from.y.stride, from.u.data, (int)from.u.stride, from.v.data,
             (int)from.v.stride, pixels, to.y.width, (uint8_t *)to.u.data, to.u.width,
             (uint8_t *)to.v.data, to.v.width, to.y.width, to.y.height);
    kept->copy = g_bytes_new_take(pixels, packed_bytes(kept));
}

/* A camera with video keeps to the smaller budget, though some of its frames are copied. */
static size_t budget_for(const RecentFrames *recent, const RecentFrame *kept)
{
    if (!recent->has_video)
        return MIN(packed_bytes(kept) * RECENT_FRAMES_COPIES, RECENT_FRAMES_MAX_COPIED_BYTES);
    return MIN((size_t)kept->width * (size_t)kept->height * RECENT_FRAMES_BYTES_PER_PIXEL,
               RECENT_FRAMES_MAX_BYTES);
}

/* Counts back from the newest frame, which always stays, as do those that share its memory. */
static void keep_within(GQueue *frames, size_t budget)
{
    guint staying = 0;
    size_t bytes = 0;
    const Gop *counted = NULL;
    for (const GList *link = frames->tail; link; link = link->prev, staying++) {
        const RecentFrame *frame = link->data;
        if (!frame->copy && frame->encoded.gop == counted)
            continue;
        counted = frame->encoded.gop;
        bytes += frame->copy ? g_bytes_get_size(frame->copy) : gop_bytes(frame->encoded.gop);
        if (bytes > budget && staying > 0)
            break;
    }
    while (frames->length > staying)
        recent_frame_free(g_queue_pop_head(frames));
}

void recent_frames_offer(RecentFrames *recent, const SourceFrame *frame, int64_t time)
{
    double gap = frame->encoded.gop ? GAP : COPY_GAP;
    if (frame->seconds - recent->taken_at < gap || !atomic_exchange(&recent->marked, false))
        return;
    recent->taken_at = frame->seconds;
    RecentFrame kept = sized_as(&frame->frame, time);
    kept.encoded = frame->encoded;
    if (gop_keep(kept.encoded.gop))
        recent->has_video = true;
    else
        copy_pixels(recent, &frame->frame, &kept);
    if (!recent_frame_exists(&kept))
        return;

    uv_mutex_lock(&recent->lock);
    g_queue_push_tail(&recent->frames, g_memdup2(&kept, sizeof kept));
    keep_within(&recent->frames, budget_for(recent, &kept));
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
            g_bytes_ref(frame->copy);
    }
    uv_mutex_unlock(&recent->lock);
    return first != NULL;
}

/* ---- Decoding ---- */

static Image *enlarge(const RecentFrame *kept, const uint8_t *packed, Error *error)
{
    Frame reduced = packed_frame(kept, packed), whole;
    g_autofree void *pixels =
        resize_up(&reduced, kept->halvings, kept->width, kept->height, &whole);
    if (!pixels) {
        error_no_memory(error);
        return NULL;
    }
    whole.pixel_aspect = kept->pixel_aspect;
    return image_copy(&whole, error);
}

static Image *decode_jpeg(const RecentFrame *kept, Error *error)
{
    uint8_t *pixels = g_try_malloc(packed_bytes(kept));
    tjhandle decoder = pixels ? tjInitDecompress() : NULL;
    if (!decoder) {
        g_free(pixels);
        error_no_memory(error);
        return NULL;
    }
    bool decoded = tjDecompressToYUV2(decoder, g_bytes_get_data(kept->jpeg, NULL),
                                      g_bytes_get_size(kept->jpeg), pixels, kept->width, 1,
                                      kept->height, 0) == 0 ||
                   error_set(error, "cannot decode the picture: %s", tjGetErrorStr2(decoder));
    tjDestroy(decoder);
    Image *image = decoded ? enlarge(kept, pixels, error) : NULL;
    g_free(pixels);
    return image;
}

Image *recent_frame_decode(const RecentFrame *frame, Error *error)
{
    if (frame->decoded)
        return image_copy(frame_ref_frame(frame->decoded), error);
    if (frame->copy)
        return enlarge(frame, g_bytes_get_data(frame->copy, NULL), error);
    if (frame->jpeg)
        return decode_jpeg(frame, error);
    SourceFrame replayed;
    if (!source_replay(&frame->encoded, &replayed, error))
        return NULL;
    Image *image = image_copy(&replayed.frame, error);
    source_frame_release(&replayed);
    return image;
}
