#include "daemon/clips/clip.h"

#include "daemon/clips/layout.h"
#include "daemon/clips/mp4_header.h"

enum {
    MAX_CACHED_SEGMENTS = 4096,
    MAX_READ_BYTES = 4 << 20,

    /* Segments' starts are estimates. One that is this near the end of the last follows it. */
    SEAM_MICROSECONDS = 250000,
};

/* The bytes of the file that one segment gives. */
typedef struct {
    char *path;
    int64_t size;
} Part;

GHashTable *clip_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)segment_index_free);
}

/* NULL for a segment that cannot be read. */
static SegmentIndex *index_of(const SegmentFile *file, GHashTable *cache)
{
    SegmentIndex *index = g_hash_table_lookup(cache, file->path);
    if (index && index->file_size == file->size)
        return index;
    index = segment_read_index(file->path);
    if (index) {
        index->file_size = file->size;
        g_hash_table_replace(cache, g_strdup(file->path), index);
    }
    return index;
}

static bool has_same_extradata(const AVCodecParameters *a, const AVCodecParameters *b)
{
    return a->extradata_size > 0 && a->extradata_size == b->extradata_size &&
           memcmp(a->extradata, b->extradata, (size_t)a->extradata_size) == 0;
}

static bool is_same_format(const SegmentIndex *a, const SegmentIndex *b)
{
    return a && b && a->codec->codec_id == b->codec->codec_id &&
           a->codec->width == b->codec->width && a->codec->height == b->codec->height &&
           ((a->in_band && b->in_band) || has_same_extradata(a->codec, b->codec));
}

/* An MP4 track has one format. This gives the first segment of the longest stretch of any. */
static const SegmentIndex *main_format(const GPtrArray *indexes)
{
    const SegmentIndex *best = NULL, *current = NULL;
    guint most = 0, frames = 0;
    for (guint i = 0; i < indexes->len; i++) {
        const SegmentIndex *index = indexes->pdata[i];
        if (!index)
            continue;
        if (!is_same_format(current, index)) {
            current = index;
            frames = 0;
        }
        frames += index->frames->len;
        if (frames > most) {
            best = current;
            most = frames;
        }
    }
    return best;
}

/* The frames of a clip so far, with times from the event's start. */
typedef struct {
    GArray *frames;
    int64_t first, last; /* times */
    int64_t period;      /* between the frames of the last segment */
} Sequence;

/* Returns the size of the frames that it took. */
static int64_t append_segment(Sequence *sequence, const SegmentIndex *index, int64_t start,
                              int64_t until)
{
    if (sequence->frames->len > 0 && start < sequence->last + sequence->period + SEAM_MICROSECONDS)
        start = sequence->last + sequence->period;
    int64_t size = 0;
    for (guint i = 0; i < index->frames->len; i++) {
        SegmentFrame frame = g_array_index(index->frames, SegmentFrame, i);
        frame.time += start;
        if (frame.time > until)
            break;
        g_array_append_val(sequence->frames, frame);
        size += frame.size;
        sequence->first = MIN(sequence->first, frame.time);
        sequence->last = MAX(sequence->last, frame.time);
        sequence->period = (sequence->last - start) / MAX(i, 1);
    }
    return size;
}

static void clear_part(void *data)
{
    g_free(((Part *)data)->path);
}

static bool add_header(Clip *clip, const SegmentIndex *format, const Sequence *sequence,
                       Error *error)
{
    for (guint i = 0; i < sequence->frames->len; i++)
        g_array_index(sequence->frames, SegmentFrame, i).time -= sequence->first;
    clip->header = mp4_header_new(format, sequence->frames, error);
    if (!clip->header)
        return false;
    clip->start = sequence->first;
    clip->length = sequence->last + sequence->period - sequence->first;
    clip->size += (int64_t)g_bytes_get_size(clip->header);
    clip->codec = avcodec_get_name(format->codec->codec_id);
    return true;
}

Clip *clip_open(const char *storage, const char *id, int64_t until, GHashTable *cache, Error *error)
{
    g_autofree char *root = layout_root(storage);
    g_autoptr(GArray) files = layout_list_segments(root, id);
    if (g_hash_table_size(cache) > MAX_CACHED_SEGMENTS + files->len)
        g_hash_table_remove_all(cache);
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(indexes, index_of(&g_array_index(files, SegmentFile, i), cache));
    const SegmentIndex *format = main_format(indexes);

    Clip *clip = g_new0(Clip, 1);
    clip->parts = g_array_new(false, false, sizeof(Part));
    g_array_set_clear_func(clip->parts, clear_part);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(SegmentFrame));
    Sequence sequence = {frames, INT64_MAX, INT64_MIN, 0};
    for (guint i = 0; i < files->len; i++) {
        const SegmentFile *file = &g_array_index(files, SegmentFile, i);
        if (!is_same_format(indexes->pdata[i], format) || file->start > until)
            continue;
        Part part = {g_strdup(file->path),
                     append_segment(&sequence, indexes->pdata[i], file->start, until)};
        g_array_append_val(clip->parts, part);
        clip->size += part.size;
    }
    if (frames->len > 0 && add_header(clip, format, &sequence, error))
        return clip;
    clip_free(clip);
    return NULL;
}

void clip_free(Clip *clip)
{
    if (!clip)
        return;
    g_bytes_unref(clip->header);
    g_array_unref(clip->parts);
    g_free(clip);
}

GBytes *clip_read(const Clip *clip, int64_t offset, int64_t end)
{
    int64_t size = MIN(end - offset, MAX_READ_BYTES);
    int64_t header_size = (int64_t)g_bytes_get_size(clip->header);
    if (offset < header_size)
        return g_bytes_new_from_bytes(clip->header, (gsize)offset,
                                      (gsize)MIN(size, header_size - offset));
    offset -= header_size;
    const Part *part = &g_array_index(clip->parts, Part, 0);
    for (; offset >= part->size; part++)
        offset -= part->size;
    return segment_read_bytes(part->path, offset, MIN(size, part->size - offset));
}
