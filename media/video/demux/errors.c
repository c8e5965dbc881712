#include "media/video/demux/errors.h"

#include <glib.h>
#include <libavutil/avutil.h>

#include "media/video/demux/packet.h"

static const struct {
    int code;
    const char *words;
} REFUSALS[] = {
    {AVERROR_HTTP_BAD_REQUEST, "the camera refused the request (status 400); check the URL's path"},
    {AVERROR_HTTP_UNAUTHORIZED, "the login was refused; check the user and password"},
    {AVERROR_HTTP_FORBIDDEN,
     "the camera forbids this stream (status 403); check the user's rights, and for a lockout"},
    {AVERROR_HTTP_NOT_FOUND, "the camera has no such stream (status 404); check the URL's path"},
    {AVERROR_HTTP_OTHER_4XX,
     "the camera refused the request (status 4xx); check the URL, and its limit on viewers"},
    {AVERROR_HTTP_SERVER_ERROR, "the camera is busy or faulty (status 5xx)"},
    {AVERROR(EPROTONOSUPPORT), "the camera refuses each transport that can be used with this URL"},
    {AVERROR(EMFILE), "too many files are open; raise the limit (ulimit -n, LimitNOFILE)"},
    {AVERROR_STREAM_NOT_FOUND, "the stream has no video; check the URL's path"},
};

bool explain_no_connection(const char *reason, Error *error)
{
    return error_set(error,
                     "cannot connect; check the address and port, and that the camera is on (%s)",
                     reason);
}

static bool explain_file(int code, Stage stage, Error *error)
{
    if (code == AVERROR(EIO) || code == AVERROR(EMFILE) || code == AVERROR(ENOMEM))
        return error_set(error, "cannot be read: %s", av_err2str(code));
    return error_set(error, stage == STAGE_PLAYING ? "the file is cut short or damaged"
                                                   : "not a video, or one cut short or damaged");
}

bool explain_failure(int code, Stage stage, const Address *address, Error *error)
{
    if (address->kind == ADDRESS_FILE)
        return explain_file(code, stage, error);
    if (code == AVERROR_HTTP_UNAUTHORIZED && !address->user)
        return error_set(error, "the camera wants a login; give its user and password");
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSALS); i++) {
        if (code == REFUSALS[i].code)
            return error_set(error, "%s", REFUSALS[i].words);
    }
    if (code == AVERROR_EXIT && stage == STAGE_CONNECTING)
        return error_set(error, "no answer for %d seconds; check the address and port",
                         SOURCE_SILENCE_SECONDS);
    if (code == AVERROR_EXIT)
        return error_set(error, "no picture for %d seconds", SOURCE_SILENCE_SECONDS);
    if (stage == STAGE_PLAYING)
        return error_set(error, "the stream broke off (%s)", av_err2str(code));
    if (stage == STAGE_OPENED)
        return error_set(error, "the stream ended before its first frame");
    if (stage == STAGE_ANSWERED)
        return error_set(error, "the answer is not video; check the URL's path");
    if (code == AVERROR_INVALIDDATA || code == AVERROR_EOF)
        return error_set(error,
                         "the answer is not of the URL's protocol; check the address and port");
    /* libavformat has no other code for a name that does not resolve. */
    return explain_no_connection(
        code == AVERROR(EIO) ? "unknown name, or no valid answer" : av_err2str(code), error);
}
