#include "media/video/demux/gop.h"

#include <glib.h>
#include <pthread.h>

/* More groups than a decoder and its sink hold frames of. It matters only while none is found. */
enum { MAX_QUEUED = 32 };

struct Gop {
    VideoTrack track;
    pthread_mutex_t lock; /* guards the rest */
    GPtrArray *packets;
    size_t bytes;
};

struct GopQueue {
    VideoTrack track;     /* with the newest extradata; for the thread of the packets */
    pthread_mutex_t lock; /* guards the groups */
    GQueue groups;        /* oldest first */
};

VideoTrack track_copy(const VideoTrack *track)
{
    VideoTrack copy = *track;
    copy.codec = avcodec_parameters_alloc();
    if (!copy.codec || avcodec_parameters_copy(copy.codec, track->codec) < 0)
        g_error("out of memory");
    return copy;
}

static void packet_free(void *data)
{
    av_packet_free(&(AVPacket *){data});
}

static Gop *gop_new(const VideoTrack *track)
{
    Gop *gop = g_atomic_rc_box_new(Gop);
    *gop = (Gop){track_copy(track), PTHREAD_MUTEX_INITIALIZER,
                 .packets = g_ptr_array_new_with_free_func(packet_free)};
    return gop;
}

Gop *gop_keep(Gop *gop)
{
    return gop ? g_atomic_rc_box_acquire(gop) : NULL;
}

static void gop_clear(void *data)
{
    Gop *gop = data;
    g_ptr_array_unref(gop->packets);
    pthread_mutex_destroy(&gop->lock);
    avcodec_parameters_free(&gop->track.codec);
}

void gop_release(Gop *gop)
{
    if (gop)
        g_atomic_rc_box_release_full(gop, gop_clear);
}

const VideoTrack *gop_track(const Gop *gop)
{
    return &gop->track;
}

const AVPacket *gop_packet(Gop *gop, unsigned index)
{
    pthread_mutex_lock(&gop->lock);
    const AVPacket *packet = index < gop->packets->len ? gop->packets->pdata[index] : NULL;
    pthread_mutex_unlock(&gop->lock);
    return packet;
}

size_t gop_bytes(Gop *gop)
{
    pthread_mutex_lock(&gop->lock);
    size_t bytes = gop->bytes;
    pthread_mutex_unlock(&gop->lock);
    return bytes;
}

/* The copy shares the demuxer's buffer, which may be larger than the frame. */
static void gop_add(Gop *gop, const AVPacket *packet)
{
    pthread_mutex_lock(&gop->lock);
    bool fits = gop->packets->len < GOP_MAX_PACKETS && gop->bytes < GOP_MAX_BYTES;
    AVPacket *copy = fits ? av_packet_clone(packet) : NULL;
    if (copy) {
        g_ptr_array_add(gop->packets, copy);
        gop->bytes += sizeof *copy + copy->buf->size;
    }
    pthread_mutex_unlock(&gop->lock);
}

static bool gop_has(Gop *gop, int64_t stamp)
{
    bool found = false;
    pthread_mutex_lock(&gop->lock);
    for (guint i = gop->packets->len; !found && i-- > 0;)
        found = packet_stamp(gop->packets->pdata[i]) == stamp;
    pthread_mutex_unlock(&gop->lock);
    return found;
}

/* Of other codecs the video may be too large to keep, or every packet be marked as a key frame. */
static bool can_replay(enum AVCodecID codec)
{
    static const enum AVCodecID CODECS[] = {
        AV_CODEC_ID_H264,  AV_CODEC_ID_HEVC, AV_CODEC_ID_MJPEG, AV_CODEC_ID_MPEG2VIDEO,
        AV_CODEC_ID_MPEG4, AV_CODEC_ID_VP8,  AV_CODEC_ID_VP9,   AV_CODEC_ID_AV1};
    for (size_t i = 0; i < G_N_ELEMENTS(CODECS); i++) {
        if (CODECS[i] == codec)
            return true;
    }
    return false;
}

GopQueue *gop_queue_new(const VideoTrack *track)
{
    if (!can_replay(track->codec->codec_id))
        return NULL;
    GopQueue *queue = g_new(GopQueue, 1);
    *queue = (GopQueue){track_copy(track), PTHREAD_MUTEX_INITIALIZER, G_QUEUE_INIT};
    return queue;
}

void gop_queue_free(GopQueue *queue)
{
    if (!queue)
        return;
    g_queue_clear_full(&queue->groups, (GDestroyNotify)gop_release);
    pthread_mutex_destroy(&queue->lock);
    avcodec_parameters_free(&queue->track.codec);
    g_free(queue);
}

static void follow_extradata(VideoTrack *track, const AVPacket *packet)
{
    AVCodecParameters codec = *track->codec;
    if (!packet_renews_extradata(packet, &codec))
        return;
    AVCodecParameters *old = track->codec;
    track->codec = &codec;
    *track = track_copy(track);
    avcodec_parameters_free(&old);
}

void gop_queue_add(GopQueue *queue, const AVPacket *packet)
{
    follow_extradata(&queue->track, packet);
    pthread_mutex_lock(&queue->lock);
    if (packet->flags & AV_PKT_FLAG_KEY || queue->track.codec->codec_id == AV_CODEC_ID_MJPEG)
        g_queue_push_tail(&queue->groups, gop_new(&queue->track));
    if (queue->groups.length > MAX_QUEUED)
        gop_release(g_queue_pop_head(&queue->groups));
    if (queue->groups.tail)
        gop_add(queue->groups.tail->data, packet);
    pthread_mutex_unlock(&queue->lock);
}

Gop *gop_queue_find(GopQueue *queue, int64_t stamp)
{
    pthread_mutex_lock(&queue->lock);
    GList *link = stamp == AV_NOPTS_VALUE ? NULL : queue->groups.head;
    while (link && !gop_has(link->data, stamp))
        link = link->next;
    while (link && queue->groups.head != link)
        gop_release(g_queue_pop_head(&queue->groups));
    Gop *gop = link ? gop_keep(link->data) : NULL;
    pthread_mutex_unlock(&queue->lock);
    return gop;
}
