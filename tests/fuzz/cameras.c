/* What cameras answer, where libavformat does not read it. */
#include <string.h>

#include "media/video/demux/digest.h"
#include "media/video/demux/jpeg_stream.h"
#include "tests/fuzz/target.h"

/* No challenge may add a line to the request. */
static void digest(const GString *input)
{
    Error error = {0};
    Digest login = {0};
    if (fuzz_check_outcome(digest_read_answer(&login, input->str, &error), &error) &&
        login.challenge) {
        g_autofree char *header = digest_sign(&login, &(DigestRequest){"a", "b", "GET", "/", "c"});
        g_assert_null(strpbrk(header, "\r\n"));
    }
    digest_clear(&login);
}

/* Each picture is a piece of the answer, from a start marker to an end marker. */
static void jpeg_stream(const GString *input)
{
    g_autofree char *url = g_strconcat("file:", fuzz_file("body", input->str, input->len), NULL);
    AVIOContext *body = NULL;
    g_assert_cmpint(avio_open(&body, url, AVIO_FLAG_READ), >=, 0);
    AVPacket *packet = av_packet_alloc();
    for (; jpeg_stream_read(body, packet) == 0; av_packet_unref(packet)) {
        g_assert_nonnull(memmem(input->str, input->len, packet->data, (size_t)packet->size));
        g_assert_cmpmem(packet->data, 2, "\xFF\xD8", 2);
        g_assert_cmpmem(packet->data + packet->size - 2, 2, "\xFF\xD9", 2);
    }
    av_packet_free(&packet);
    avio_closep(&body);
}

const Target CAMERA_TARGETS[] = {
    {"digest", digest, 300},
    {"jpeg-stream", jpeg_stream, 500},
    {0},
};
