#include "daemon/webhook/post.h"

#include <string.h>

#include "base/url.h"
#include "proto/version.h"

enum {
    TIMEOUT_SECONDS = 10,
    REASON_BYTES = 160, /* of an answer, in an error */
    SHORTEST_SECRET = 6,
    LONGEST_RETRY_AFTER = 300, /* seconds */
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429,
};

struct Post {
    CURL *request;
    CURLM *multi; /* NULL until it is started */
    struct curl_slist *headers;
    curl_mime *form;
    char *own_header;
    char **secrets; /* the words of the URL and of that header */
    char answer[POST_ANSWER_BYTES];
    PostDone done;
    void *data;
};

static size_t keep_start(char *bytes, size_t size, size_t count, void *answer)
{
    strncat(answer, bytes, MIN(size * count, POST_ANSWER_BYTES - 1 - strlen(answer)));
    return size * count;
}

static void set_url(CURL *request, const char *url)
{
    Address address;
    if (!address_parse(url, &address, &(Error){""}))
        return; /* the configuration has been checked */
    curl_easy_setopt(request, CURLOPT_URL, address.uri);
    curl_easy_setopt(request, CURLOPT_USERNAME, address.user);
    curl_easy_setopt(request, CURLOPT_PASSWORD, address.password);
    address_clear(&address);
}

/* libcurl follows no redirect and verifies certificates unless it is told otherwise. It refuses
 * every call on a handle that could not be made, so post_start is where that shows. */
Post *post_new(const WebhookConfig *config, const char *url)
{
    Post *post = g_new0(Post, 1);
    g_autofree char *sent = g_strjoin(" ", config->url, config->header, NULL);
    post->secrets = g_strsplit_set(sent, " /?&=:@%", 0);
    post->own_header = g_strdup(config->header);
    post->headers = curl_slist_append(NULL, "Expect:"); /* which costs a round trip */
    if (config->header)
        post->headers = curl_slist_append(post->headers, config->header);

    CURL *request = post->request = curl_easy_init();
    set_url(request, url);
    curl_easy_setopt(request, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(request, CURLOPT_USERAGENT, "egret/" EGRET_VERSION);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, keep_start);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, (void *)post->answer);
    curl_easy_setopt(request, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    /* A stuck look-up is left to end by itself, or it would hold up every webhook. */
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(request, CURLOPT_PRIVATE, post);
    return post;
}

void post_free(Post *post)
{
    if (!post)
        return;
    if (post->multi)
        curl_multi_remove_handle(post->multi, post->request);
    curl_easy_cleanup(post->request);
    curl_mime_free(post->form);
    curl_slist_free_all(post->headers);
    g_strfreev(post->secrets);
    g_free(post->own_header);
    g_free(post);
}

void post_add_header(Post *post, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    if (!post->own_header || g_ascii_strncasecmp(post->own_header, line, strlen(name) + 1) != 0)
        post->headers = curl_slist_append(post->headers, line);
}

void post_set_body(Post *post, const char *type, const void *bytes, size_t size)
{
    post_add_header(post, "Content-Type", type);
    curl_easy_setopt(post->request, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(post->request, CURLOPT_COPYPOSTFIELDS, bytes);
}

static curl_mimepart *add_part(Post *post, const char *name, const void *bytes, size_t size)
{
    if (!post->form)
        post->form = curl_mime_init(post->request);
    curl_mimepart *part = curl_mime_addpart(post->form);
    curl_mime_name(part, name);
    curl_mime_data(part, bytes, size);
    return part;
}

void post_add_field(Post *post, const char *name, const char *text)
{
    add_part(post, name, text, strlen(text));
}

void post_add_jpeg(Post *post, const char *name, const char *file_name, GBytes *jpeg)
{
    curl_mimepart *part =
        add_part(post, name, g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg));
    curl_mime_filename(part, file_name);
    curl_mime_type(part, "image/jpeg");
}

/* ---- The outcome ---- */

/* Receivers quote the path that they were asked for, so each long word of the URL and the header is
 * hidden. So is the last word of an answer that was cut short, which may be the start of one. */
static void copy_answer(const Post *post, char answer[POST_ANSWER_BYTES])
{
    g_autoptr(GString) text = g_string_new(post->answer);
    if (text->len == POST_ANSWER_BYTES - 1) {
        while (text->len > 0 && !strchr(" /\",", text->str[text->len - 1]))
            g_string_truncate(text, text->len - 1);
    }
    for (char **word = post->secrets; *word; word++) {
        if (strlen(*word) >= SHORTEST_SECRET)
            g_string_replace(text, *word, "...", 0);
    }
    for (char *c = text->str; *c; c++)
        *c = g_ascii_isprint(*c) ? *c : ' ';
    g_strlcpy(answer, g_strstrip(text->str), POST_ANSWER_BYTES);
}

/* The status decides, whatever became of the body after it. libcurl's detailed messages may quote
 * the URL, so only its fixed ones are used. */
static PostOutcome classify(PostResult *result, CURLcode code)
{
    int status = result->status, class = status / 100;
    if (class == 2)
        return POST_DELIVERED;
    if (class < 2) {
        error_set(&result->error, "%s", curl_easy_strerror(code));
        return POST_WORTH_RETRYING;
    }
    if (class == 3)
        error_set(&result->error,
                  "it answered %d, and redirects are not followed; give the final URL", status);
    else
        error_set(&result->error, "it answered %d%s%.*s", status, *result->answer ? ": " : "",
                  REASON_BYTES, result->answer);
    bool passing = class == 5 || status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS;
    return passing ? POST_WORTH_RETRYING : POST_REFUSED;
}

static void finish(Post *post, CURLcode code)
{
    long status = 0;
    curl_off_t seconds = 0;
    curl_easy_getinfo(post->request, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(post->request, CURLINFO_RETRY_AFTER, &seconds);
    PostResult result = {.status = (int)status,
                         .retry_after = CLAMP(seconds, 0, LONGEST_RETRY_AFTER) * G_USEC_PER_SEC};
    copy_answer(post, result.answer);
    result.outcome = classify(&result, code);
    post->done(post->data, &result);
}

void post_start(Post *post, CURLM *multi, PostDone done, void *data)
{
    post->done = done;
    post->data = data;
    curl_easy_setopt(post->request, CURLOPT_HTTPHEADER, post->headers);
    if (post->form)
        curl_easy_setopt(post->request, CURLOPT_MIMEPOST, post->form);
    if (curl_multi_add_handle(multi, post->request) == CURLM_OK)
        post->multi = multi;
    else
        finish(post, CURLE_FAILED_INIT);
}

void posts_collect(CURLM *multi)
{
    int remaining;
    curl_multi_perform(multi, &remaining);
    for (CURLMsg *ended; (ended = curl_multi_info_read(multi, &remaining));) {
        char *post;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &post);
        finish((Post *)post, ended->data.result);
    }
}
