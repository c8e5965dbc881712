#include "daemon/clips/recorder.h"

#include <errno.h>
#include <unistd.h>

#include "base/thread.h"
#include "daemon/clips/encoder.h"
#include "daemon/clips/layout.h"
#include "daemon/clips/segment_writer.h"
#include "proto/event.h"

/* In microseconds. */
enum {
    SHORTEST_SEGMENT = 1900000,         /* so that key frames 2 s apart each begin one */
    LATEST_PACKET = 2 * G_USEC_PER_SEC, /* after its time; a clip waits no longer for its end */
    SHARED_FOR = 4 * PRE_ROLL,          /* after its end, a segment is of use to no new event */
    ENCODING_CREDIT = G_USEC_PER_SEC,   /* evens out the cost of key frames */
};

/* A clip that is being recorded. */
typedef struct {
    char id[EVENT_ID_SIZE];
    int64_t start; /* of its event */
    int64_t until; /* INT64_MAX while that goes on */
} OpenClip;

typedef struct {
    int64_t start, end;
    GPtrArray *paths; /* its links, of which any may have been deleted */
} Segment;

struct Recorder {
    Catalogue *catalogue;
    PacketRing *ring;
    int64_t next_number;
    GArray *clips;         /* of OpenClip */
    GQueue segments;       /* the recent ones, oldest first */
    SegmentWriter *writer; /* of the last of those, or NULL */
    bool encoding;
    AVCodecContext *encoder; /* NULL until there are raw frames */
    int64_t encoding_due;    /* raw frames before this are left out */
};

static OpenClip *clip_at(const Recorder *recorder, guint index)
{
    return &g_array_index(recorder->clips, OpenClip, index);
}

static void segment_free(void *data)
{
    Segment *segment = data;
    g_ptr_array_unref(segment->paths);
    g_free(segment);
}

static char *path_in(const Recorder *recorder, const OpenClip *clip, int64_t start)
{
    return layout_segment(recorder->catalogue->root, clip->id, start - clip->start);
}

/* A segment that has been deleted is passed over. */
static bool share(const Recorder *recorder, Segment *segment, const OpenClip *clip, Error *error)
{
    g_autofree char *path = path_in(recorder, clip, segment->start);
    for (guint i = 0; i < segment->paths->len; i++) {
        if (link(segment->paths->pdata[i], path) == 0) {
            g_ptr_array_add(segment->paths, g_steal_pointer(&path));
            break;
        }
        if (errno != ENOENT)
            return error_set(error, "cannot make a hard link: %s", g_strerror(errno));
    }
    return true;
}

static bool flush(Recorder *recorder, Error *error)
{
    return !recorder->writer ||
           segment_writer_flush(recorder->writer, &recorder->catalogue->bytes, error);
}

static bool close_segment(Recorder *recorder, Error *error)
{
    bool flushed = flush(recorder, error);
    g_clear_pointer(&recorder->writer, segment_writer_free);
    return flushed;
}

static bool open_segment(Recorder *recorder, Packet *key, Error *error)
{
    int64_t start = packet_time(key);
    g_autofree char *path = path_in(recorder, clip_at(recorder, 0), start);
    if (recorder->encoding && !encoder_prepare(&recorder->encoder, &key->format, error))
        return false;
    recorder->writer =
        segment_writer_open(path, key, recorder->encoding ? recorder->encoder : NULL, error);
    if (!recorder->writer)
        return false;
    for (const Segment *oldest;
         (oldest = g_queue_peek_head(&recorder->segments)) && oldest->end < start - SHARED_FOR;)
        segment_free(g_queue_pop_head(&recorder->segments));
    Segment *segment = g_new(Segment, 1);
    *segment = (Segment){start, start, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(segment->paths, g_steal_pointer(&path));
    g_queue_push_tail(&recorder->segments, segment);
    for (guint i = 1; i < recorder->clips->len; i++) {
        if (!share(recorder, segment, clip_at(recorder, i), error))
            return false;
    }
    return true;
}

static void close_clip(Recorder *recorder, guint index)
{
    if (recorder->clips->len == 1)
        close_segment(recorder, &(Error){""});
    const OpenClip *clip = clip_at(recorder, index);
    catalogue_close(recorder->catalogue, clip->id, clip->until - clip->start);
    g_array_remove_index(recorder->clips, index);
}

static void close_clips_before(Recorder *recorder, int64_t time)
{
    for (guint i = recorder->clips->len; i-- > 0;) {
        if (clip_at(recorder, i)->until < time)
            close_clip(recorder, i);
    }
}

static bool needs_new_segment(Recorder *recorder, const Packet *packet)
{
    const Segment *segment = g_queue_peek_tail(&recorder->segments);
    return !recorder->writer || !segment_writer_accepts(recorder->writer, packet) ||
           (packet->key && packet_time(packet) - segment->start >= SHORTEST_SEGMENT);
}

static bool write_packet(Recorder *recorder, Packet *packet, Error *error)
{
    if (needs_new_segment(recorder, packet)) {
        if (!close_segment(recorder, error))
            return false;
        if (!packet->key)
            return true;
        if (!open_segment(recorder, packet, error))
            return false;
    }
    Segment *segment = g_queue_peek_tail(&recorder->segments);
    segment->end = MAX(segment->end, packet_time(packet));
    return segment_writer_add(recorder->writer, packet, error);
}

static bool encode_packet(Recorder *recorder, Packet *packet, double cpu_share, Error *error)
{
    int64_t time = packet_time(packet);
    if (time < recorder->encoding_due)
        return true;
    double before = thread_cpu_seconds();
    bool written = write_packet(recorder, packet, error);
    double seconds = (thread_cpu_seconds() - before) / cpu_share;
    recorder->encoding_due =
        MAX(recorder->encoding_due, time - ENCODING_CREDIT) + (int64_t)(seconds * G_USEC_PER_SEC);
    return written;
}

static bool take_packet(Recorder *recorder, Packet *packet, double cpu_share, Error *error)
{
    bool follows = packet->number == recorder->next_number;
    recorder->next_number = packet->number + 1;
    recorder->encoding = packet->format.codec == AV_CODEC_ID_RAWVIDEO;
    close_clips_before(recorder, packet_time(packet));
    if (recorder_is_done(recorder))
        return true;
    if (!follows && !close_segment(recorder, error))
        return false;
    return recorder->encoding ? encode_packet(recorder, packet, cpu_share, error)
                              : write_packet(recorder, packet, error);
}

bool recorder_write(Recorder *recorder, double cpu_share, Error *error)
{
    int64_t now = g_get_monotonic_time();
    g_autoptr(GPtrArray) packets = packet_ring_read(recorder->ring, recorder->next_number);
    bool written = true;
    for (guint i = 0; written && i < packets->len; i++)
        written = take_packet(recorder, packets->pdata[i], cpu_share, error);
    written = written && flush(recorder, error);
    if (!written)
        close_segment(recorder, &(Error){""});
    close_clips_before(recorder, now - LATEST_PACKET);
    return written;
}

void recorder_skip(Recorder *recorder)
{
    int64_t now = g_get_monotonic_time();
    close_segment(recorder, &(Error){""});
    recorder->next_number = packet_ring_seek(recorder->ring, now);
    packet_ring_end_reading(recorder->ring);
    close_clips_before(recorder, now);
}

Recorder *recorder_new(Catalogue *catalogue, PacketRing *ring, int64_t start)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder =
        (Recorder){catalogue, packet_ring_keep(ring), packet_ring_seek(ring, start - PRE_ROLL),
                   g_array_new(false, false, sizeof(OpenClip)), .encoding_due = INT64_MIN};
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    while (!recorder_is_done(recorder))
        close_clip(recorder, 0);
    g_queue_clear_full(&recorder->segments, segment_free);
    g_array_unref(recorder->clips);
    avcodec_free_context(&recorder->encoder);
    packet_ring_end_reading(recorder->ring);
    packet_ring_release(recorder->ring);
    g_free(recorder);
}

bool recorder_begin(Recorder *recorder, const char *id, int64_t start, Error *error)
{
    if (!catalogue_add(recorder->catalogue, id, start, error))
        return false;
    OpenClip clip = {.start = start, .until = INT64_MAX};
    g_strlcpy(clip.id, id, sizeof clip.id);
    g_array_append_val(recorder->clips, clip);
    for (const GList *link = recorder->segments.head; link; link = link->next) {
        Segment *segment = link->data;
        bool is_open = !link->next && recorder->writer;
        if ((is_open || segment->end >= start - PRE_ROLL) &&
            !share(recorder, segment, &clip, error))
            return false;
    }
    return true;
}

/* The count of clips if there is none. */
static guint find_clip(const Recorder *recorder, const char *id)
{
    guint index = 0;
    while (index < recorder->clips->len && !g_str_equal(clip_at(recorder, index)->id, id))
        index++;
    return index;
}

void recorder_end(Recorder *recorder, const char *id, int64_t length)
{
    guint index = find_clip(recorder, id);
    if (index < recorder->clips->len)
        clip_at(recorder, index)->until = clip_at(recorder, index)->start + length + POST_ROLL;
}

void recorder_abandon(Recorder *recorder, const char *id)
{
    guint index = find_clip(recorder, id);
    if (index < recorder->clips->len)
        close_clip(recorder, index);
}

bool recorder_is_encoding(const Recorder *recorder)
{
    return recorder->encoding;
}

bool recorder_is_writing(const Recorder *recorder)
{
    return recorder->writer != NULL;
}

bool recorder_is_done(const Recorder *recorder)
{
    return recorder->clips->len == 0;
}
