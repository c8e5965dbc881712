#include "media/video/v4l2_mode.h"

#include <math.h>

#include "media/video/decoder_choice.h"

enum { WIDTH = 1280, HEIGHT = 720, USUAL_FPS = 25 };

/* In order of preference. */
static const struct {
    const char *type;
    enum AVCodecID codec;
} ENCODINGS[] = {
    {"image/jpeg", AV_CODEC_ID_MJPEG},
    {"video/x-raw", AV_CODEC_ID_RAWVIDEO},
    {"video/x-h264", AV_CODEC_ID_H264},
};

/* Its index, or -1. */
static int encoding_of(const GstStructure *mode)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(ENCODINGS); i++) {
        if (gst_structure_has_name(mode, ENCODINGS[i].type))
            return i;
    }
    return -1;
}

/* Narrows its ranges, to the lowest rate that is enough or else the highest. Returns the rate. */
static double fixate(GstStructure *mode, int fps)
{
    g_autoptr(GstStructure) enough =
        gst_structure_new(gst_structure_get_name(mode), "framerate", GST_TYPE_FRACTION_RANGE, fps,
                          1, G_MAXINT, 1, NULL);
    g_autoptr(GstStructure) fast = gst_structure_intersect(mode, enough);
    if (fast && gst_structure_has_field(mode, "framerate"))
        gst_structure_set_value(mode, "framerate", gst_structure_get_value(fast, "framerate"));
    gst_structure_fixate_field_nearest_fraction(mode, "framerate", fps, 1);
    gst_structure_fixate_field_nearest_int(mode, "width", WIDTH);
    gst_structure_fixate_field_nearest_int(mode, "height", HEIGHT);
    gst_structure_fixate(mode);
    int frames = 0, seconds = 1;
    gst_structure_get_fraction(mode, "framerate", &frames, &seconds);
    return (double)frames / seconds;
}

/* Each term outweighs the next. */
static double cost_of(GstStructure *mode, int fps)
{
    double shortfall = MAX(fps - fixate(mode, fps), 0);
    int width = 1, height = 1;
    gst_structure_get_int(mode, "width", &width);
    gst_structure_get_int(mode, "height", &height);
    double misfit = fabs(log((double)width * height / (WIDTH * HEIGHT)));
    return 100 * shortfall + misfit + encoding_of(mode) / 100.0;
}

GstCaps *v4l2_mode_choose(GstCaps *modes, double fps)
{
    GstCaps *best = NULL;
    double least = INFINITY;
    for (guint i = 0; i < gst_caps_get_size(modes); i++) {
        if (encoding_of(gst_caps_get_structure(modes, i)) < 0 ||
            !gst_caps_features_contains(gst_caps_get_features(modes, i),
                                        GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
            continue;
        g_autoptr(GstCaps) mode = gst_caps_copy_nth(modes, i);
        double cost =
            cost_of(gst_caps_get_structure(mode, 0), fps > 0 ? (int)ceil(fps) : USUAL_FPS);
        if (cost < least) {
            least = cost;
            gst_caps_replace(&best, mode);
        }
    }
    return best;
}

static GstCaps *ask_for_mode(const char *path, double fps)
{
    g_autoptr(GstElement) camera = gst_object_ref_sink(gst_element_factory_make("v4l2src", NULL));
    g_object_set(camera, "device", path, NULL);
    if (gst_element_set_state(camera, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE)
        return NULL;
    g_autoptr(GstPad) pad = gst_element_get_static_pad(camera, "src");
    g_autoptr(GstCaps) modes = gst_pad_query_caps(pad, NULL);
    gst_element_set_state(camera, GST_STATE_NULL);
    return v4l2_mode_choose(modes, fps);
}

char *v4l2_mode_describe(const char *path, double fps, bool hardware, Error *error)
{
    if (!decoder_require("v4l2src", error))
        return NULL;
    g_autoptr(GstCaps) mode = ask_for_mode(path, fps);
    if (!mode) {
        error_set(error, "not a V4L2 camera that gives JPEG, raw video or H.264");
        return NULL;
    }
    enum AVCodecID codec = ENCODINGS[encoding_of(gst_caps_get_structure(mode, 0))].codec;
    g_autofree char *decoder = codec == AV_CODEC_ID_RAWVIDEO
                                   ? g_strdup("identity")
                                   : decoder_describe(codec, hardware, error);
    g_autofree char *caps = gst_caps_to_string(mode);
    return decoder ? g_strdup_printf("v4l2src ! %s ! %s", caps, decoder) : NULL;
}
