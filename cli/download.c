/* egret download: the only part of egret that fetches a network. */
#include <curl/curl.h>
#include <stdio.h>

#include "base/files.h"
#include "cli/command.h"

#define YOLOX_NANO_URL                                                                             \
    "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx"
#define YOLOX_NANO_SHA256 "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"

enum { STALLED_SECONDS = 30, MAX_REDIRECTS = 5, MAX_BYTES = NETWORK_MAX_MEGABYTES << 20 };

static struct {
    const char *output, *url, *sha256;
} options;

static const Option OPTIONS[] = {
    {"output", "FILE", "where to save it (default yolox_nano.onnx)", .letter = 'o',
     .text = &options.output},
    {"url", "URL", "a mirror (default its makers' release)", .text = &options.url},
    {"sha256", "HEX", "the digest, if --url has another network (default YOLOX-nano's)",
     .text = &options.sha256},
    {0},
};

static size_t receive(char *bytes, size_t size, size_t count, void *data)
{
    GString *body = data;
    if (body->len + size * count > MAX_BYTES)
        return 0;
    g_string_append_len(body, bytes, (gssize)(size * count));
    return size * count;
}

static bool fetch(const char *url, GString *body, Error *error)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        return error_no_memory(error);
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)MAX_BYTES);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)STALLED_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    if (code == CURLE_WRITE_ERROR || code == CURLE_FILESIZE_EXCEEDED)
        return error_set(error, "the download is larger than %d MB", NETWORK_MAX_MEGABYTES);
    return code == CURLE_OK ||
           error_set(error, "cannot download it: %s", *cause ? cause : curl_easy_strerror(code));
}

static bool check_digest(const char *bytes, size_t size, Error *error)
{
    const char *wanted = options.sha256 ? options.sha256 : YOLOX_NANO_SHA256;
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    return g_ascii_strcasecmp(digest, wanted) == 0 ||
           error_set(error, "its SHA-256 is %s, not %s", digest, wanted);
}

static bool check_existing(const char *path, Error *error)
{
    size_t size;
    g_autofree char *bytes = text_load_raw(path, &size, error);
    return bytes && (check_digest(bytes, size, error) ||
                     error_prefix(error, "%s is another file, and stays as it is", path));
}

static bool download(const char *path, Error *error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    if (!fetch(options.url ? options.url : YOLOX_NANO_URL, body, error))
        return false;
    if (!check_digest(body->str, body->len, error))
        return error_prefix(error, "the download was not saved");
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, body->str, (gssize)body->len, &cause) ||
           error_set(error, "%s", cause->message);
}

static Status run(StringList operands, Error *error)
{
    (void)operands;
    const char *path = options.output ? options.output : "yolox_nano.onnx";
    if (!(g_file_test(path, G_FILE_TEST_EXISTS) ? check_existing : download)(path, error))
        return STATUS_FAILED;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    printf("[teacher]\nmodel = %s\n", absolute);
    return STATUS_DONE;
}

static const Example EXAMPLES[] = {
    {"For the service", "sudo egret download -o /etc/egret/yolox_nano.onnx"},
    {0},
};

const Command DOWNLOAD_COMMAND = {
    .name = "download",
    .summary = "Download YOLOX-nano, a teacher that knows 80 classes",
    .details = "The network is Megvii's, under the Apache License 2.0. It is saved only if its "
               "SHA-256 is the expected one. The command prints the settings that use it.",
    .examples = EXAMPLES,
    .options = OPTIONS,
    .run = run,
};
