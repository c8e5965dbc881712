/* media/video/source.h again, over frames that ffmpeg decodes once. The linker takes this in place
 * of source.c. GStreamer locks in ways that ThreadSanitizer cannot see, and suppressing its false
 * reports would hide true ones about the frames too. */
#include "media/video/source.h"

#include <gst/gst.h>
#include <stdio.h>

/* A quarter of a standard picture is enough people, and affordable when instrumented. */
enum { WIDTH = 384, HEIGHT = 288, LUMA = WIDTH * HEIGHT, FRAME_BYTES = LUMA * 3 / 2 };
enum { FRAMES = 30, FPS = 10 };

/* Bursts overrun the analysis threads, and rests let them catch up. */
enum { BURST = 3, GAP_MICROSECONDS = 10000, REST_MICROSECONDS = 900000 };

struct Source {
    const atomic_bool *cancel;
    int played;
};

/* Written by the first source_open, which is the configuration's, before there are threads. */
static uint8_t clip[FRAMES][FRAME_BYTES];
static bool decoded;

static bool decode(const char *path, Error *error)
{
    gst_init(NULL, NULL); /* for drawing boxes */
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strdup_printf(
        "ffmpeg -nostdin -v error -i %s -vf crop=%d:%d -frames:v %d -pix_fmt yuv420p -f rawvideo -",
        quoted, WIDTH, HEIGHT, FRAMES);
    FILE *ffmpeg = popen(command, "r"); // NOLINT(cert-env33-c): the path is quoted
    if (ffmpeg) {
        decoded = fread(clip, sizeof clip, 1, ffmpeg) == 1;
        pclose(ffmpeg);
    }
    return decoded || error_set(error, "ffmpeg did not give %d frames of %s", FRAMES, path);
}

Source *source_open(const SourceSettings *settings, Error *error)
{
    if (!decoded && !decode(settings->location, error))
        return NULL;
    return g_memdup2(&(Source){.cancel = settings->cancel}, sizeof(Source));
}

/* Each frame is a copy, so that a use after its release is caught. */
SourceStatus source_next(Source *source, SourceFrame *frame, Error *error G_GNUC_UNUSED)
{
    g_usleep(source->played % BURST == BURST - 1 ? REST_MICROSECONDS : GAP_MICROSECONDS);
    if (source->played == FRAMES || (source->cancel && atomic_load(source->cancel)))
        return SOURCE_ENDED;
    const uint8_t *pixels = g_memdup2(clip[source->played], FRAME_BYTES);
    *frame = (SourceFrame){
        .frame.y = {pixels, WIDTH, WIDTH, HEIGHT},
        .frame.u = {pixels + LUMA, WIDTH / 2, WIDTH / 2, HEIGHT / 2},
        .frame.v = {pixels + LUMA + LUMA / 4, WIDTH / 2, WIDTH / 2, HEIGHT / 2},
        .number = source->played + 1,
        .seconds = (double)source->played / FPS,
    };
    source->played++;
    return SOURCE_FRAME;
}

bool source_replay(const EncodedFrame *encoded G_GNUC_UNUSED, SourceFrame *frame G_GNUC_UNUSED,
                   Error *error)
{
    return error_set(error, "these frames have no encoded form");
}

void source_skip(Source *source G_GNUC_UNUSED)
{
}

double source_duration(Source *source G_GNUC_UNUSED)
{
    return (double)FRAMES / FPS;
}

void source_frame_release(SourceFrame *frame)
{
    g_free((void *)frame->frame.y.data);
}

void source_close(Source *source)
{
    g_free(source);
}
