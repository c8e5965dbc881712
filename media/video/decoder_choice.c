#include "media/video/decoder_choice.h"

#include "media/video/quirks/redact_log.h"

typedef struct {
    enum AVCodecID id;
    const char *decoder;
    const char *caps;            /* NULL for the first that the decoder takes */
    const char *parser;          /* or NULL */
    const char *length_prefixed; /* the stream-format in which MP4 stores it, or NULL */
} Codec;

/* Every other codec has the decoder avdec_NAME. */
static const Codec CODECS[] = {
    {AV_CODEC_ID_H264, "avdec_h264", "video/x-h264, alignment=au", "h264parse", "avc"},
    {AV_CODEC_ID_HEVC, "avdec_h265", "video/x-h265, alignment=au", "h265parse", "hvc1"},
    {AV_CODEC_ID_MJPEG, "jpegdec", .caps = "image/jpeg, parsed=true"},
    {AV_CODEC_ID_AV1, "av1dec", "video/x-av1, stream-format=obu-stream, alignment=tu",
     .parser = "av1parse"},
    {AV_CODEC_ID_MPEG1VIDEO, .decoder = "avdec_mpeg2video"},
    {AV_CODEC_ID_MSMPEG4V3, .decoder = "avdec_msmpeg4"},
    {AV_CODEC_ID_FLV1, .decoder = "avdec_flv"},
};

/* Debian splits the plug-ins over packages, and GStreamer's own message names none of them. */
static const char *package_of(const char *element)
{
    if (g_str_has_prefix(element, "avdec_"))
        return "libav";
    if (g_str_has_suffix(element, "parse") || g_str_equal(element, "av1dec"))
        return "plugins-bad";
    bool good = g_str_equal(element, "jpegdec") || g_str_equal(element, "v4l2src");
    return good ? "plugins-good" : "plugins-base";
}

static bool is_installed(const char *element)
{
    return gst_registry_check_feature_version(gst_registry_get(), element, 1, 0, 0);
}

bool decoder_require(const char *element, Error *error)
{
    return is_installed(element) ||
           error_set(error, "GStreamer lacks its %s; install gstreamer1.0-%s", element,
                     package_of(element));
}

static Codec find_codec(enum AVCodecID id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CODECS); i++) {
        if (CODECS[i].id == id)
            return CODECS[i];
    }
    g_autofree char *name = g_strconcat("avdec_", avcodec_get_name(id), NULL);
    return (Codec){id, .decoder = g_intern_string(name)};
}

/* The best that takes these caps; NULL if there is none. */
static const char *find_hardware_decoder(const char *caps_text, Error *error)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string(caps_text);
    GList *all =
        gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_NONE);
    GList *fitting = g_list_sort(gst_element_factory_list_filter(all, caps, GST_PAD_SINK, FALSE),
                                 gst_plugin_feature_rank_compare_func);
    const char *name = NULL;
    for (GList *each = fitting; each && !name; each = each->next) {
        if (strstr(gst_element_factory_get_klass(each->data), "Hardware"))
            name = g_intern_string(GST_OBJECT_NAME(each->data));
    }
    gst_plugin_feature_list_free(fitting);
    gst_plugin_feature_list_free(all);
    if (!name)
        error_set(error, "GStreamer finds no hardware decoder for the video; switch "
                         "hardware_decoding off");
    return name;
}

bool decoder_check(bool hardware, Error *error)
{
    redact_log_install();
    g_autoptr(GError) cause = NULL;
    if (!gst_init_check(NULL, NULL, &cause))
        return error_set(error, "GStreamer: %s", cause->message);
    return decoder_require("appsink", error) && decoder_require("videoconvert", error) &&
           (!hardware || find_hardware_decoder("video/x-h264; video/x-h265", error));
}

bool decoder_takes_packets(enum AVCodecID codec)
{
    /* Without libav's plug-in there is no telling, and decoder_describe then asks for it. */
    return is_installed(find_codec(codec).decoder) || !is_installed("avdec_h264") ||
           find_codec(codec).caps;
}

char *decoder_describe(enum AVCodecID id, bool hardware, Error *error)
{
    if (!decoder_takes_packets(id)) {
        error_set(error, "%s video cannot be decoded; set the camera to H.264, H.265 or MJPEG",
                  avcodec_get_name(id));
        return NULL;
    }
    Codec codec = find_codec(id);
    if (hardware && codec.length_prefixed)
        codec.decoder = find_hardware_decoder(codec.caps, error);
    if (!codec.decoder || !decoder_require(codec.decoder, error) ||
        (codec.parser && !decoder_require(codec.parser, error)))
        return NULL;
    return codec.parser ? g_strjoin(" ! ", codec.parser, codec.decoder, NULL)
                        : g_strdup(codec.decoder);
}

static GstCaps *first_caps_taken_by(const char *decoder)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(decoder, NULL));
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
    return gst_caps_truncate(gst_pad_get_pad_template_caps(pad));
}

/* An Annex B start code is two or three zeros and a one. */
bool decoder_wants_extradata_in_band(const AVCodecParameters *codec)
{
    return find_codec(codec->codec_id).length_prefixed &&
           (codec->extradata_size < 3 ||
            (!codec->extradata[0] && !codec->extradata[1] && codec->extradata[2] <= 1));
}

/* Only at such sizes are libav's rows, which are packed, as far apart as GStreamer's. */
bool decoder_is_needless(const AVCodecParameters *codec)
{
    return codec->codec_id == AV_CODEC_ID_RAWVIDEO &&
           codec->codec_tag == MKTAG('I', '4', '2', '0') && codec->width % 8 == 0 &&
           codec->height % 2 == 0;
}

GstCaps *decoder_caps(const AVCodecParameters *parameters)
{
    if (decoder_is_needless(parameters))
        return gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "I420", "width",
                                   G_TYPE_INT, parameters->width, "height", G_TYPE_INT,
                                   parameters->height, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
    Codec codec = find_codec(parameters->codec_id);
    GstCaps *caps = gst_caps_make_writable(codec.caps ? gst_caps_from_string(codec.caps)
                                                      : first_caps_taken_by(codec.decoder));
    bool in_band = decoder_wants_extradata_in_band(parameters);
    if (codec.length_prefixed)
        gst_caps_set_simple(caps, "stream-format", G_TYPE_STRING,
                            in_band ? "byte-stream" : codec.length_prefixed, NULL);
    if (parameters->extradata_size > 0 && !in_band) {
        g_autoptr(GstBuffer) extradata =
            gst_buffer_new_memdup(parameters->extradata, (gsize)parameters->extradata_size);
        gst_caps_set_simple(caps, "codec_data", GST_TYPE_BUFFER, extradata, NULL);
    }
    if (!codec.parser && parameters->width > 0 && parameters->height > 0)
        gst_caps_set_simple(caps, "width", G_TYPE_INT, parameters->width, "height", G_TYPE_INT,
                            parameters->height, "depth", G_TYPE_INT,
                            parameters->bits_per_coded_sample, NULL);
    AVRational aspect = parameters->sample_aspect_ratio;
    if (aspect.num > 0 && aspect.den > 0 && aspect.num != aspect.den)
        gst_caps_set_simple(caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, aspect.num, aspect.den,
                            NULL);
    return gst_caps_fixate(caps);
}
