#include "media/video/demux/jpeg_stream.h"

#include <glib.h>
#include <stdbool.h>

/* Markers, each of which follows a byte of 0xFF. */
enum { PREFIX = 0xFF, FIRST_SEGMENT = 0xC0, RESTART = 0xD0, START = 0xD8, END = 0xD9 };

enum { MAX_BYTES = 64 << 20 };

static bool has_length(int marker)
{
    return marker >= FIRST_SEGMENT && marker != PREFIX && (marker < RESTART || marker > END);
}

/* Whole, since it may hold a thumbnail with markers of its own. */
static void copy_segment(AVIOContext *body, GString *jpeg)
{
    int length = (int)avio_rb16(body);
    g_string_append_c(jpeg, (char)(length >> 8));
    g_string_append_c(jpeg, (char)length);
    for (int i = 2; i < length; i++)
        g_string_append_c(jpeg, (char)avio_r8(body));
}

static int fill_packet(AVPacket *packet, const GString *jpeg)
{
    int code = av_new_packet(packet, (int)jpeg->len);
    if (code == 0)
        memcpy(packet->data, jpeg->str, jpeg->len);
    packet->flags = AV_PKT_FLAG_KEY;
    return code;
}

/* A start before the end drops the picture that was cut short. */
int jpeg_stream_read(AVIOContext *body, AVPacket *packet)
{
    g_autoptr(GString) jpeg = g_string_new(NULL);
    int previous = 0;
    while (!body->eof_reached && jpeg->len < MAX_BYTES) {
        int byte = avio_r8(body), marker = previous == PREFIX ? byte : 0;
        previous = byte;
        if (marker == START)
            g_string_assign(jpeg, "\xFF");
        if (jpeg->len == 0)
            continue;
        g_string_append_c(jpeg, (char)byte);
        if (marker == END)
            return fill_packet(packet, jpeg);
        if (has_length(marker))
            copy_segment(body, jpeg);
    }
    if (!body->eof_reached)
        return AVERROR_INVALIDDATA;
    return body->error == AVERROR_EXIT ? AVERROR_EXIT : AVERROR_EOF;
}
