/* One HTTP POST to a webhook's receiver, and what came of it. For the thread of its multi handle.
 */
#pragma once

#include <curl/curl.h>

#include "config/config.h"

typedef struct Post Post;

typedef enum { POST_DELIVERED, POST_WORTH_RETRYING, POST_REFUSED } PostOutcome;

enum { POST_ANSWER_BYTES = 1024 };

/* No text in it holds a secret of the webhook's. */
typedef struct {
    PostOutcome outcome;
    int status;                     /* 0 without an answer */
    int64_t retry_after;            /* microseconds that the receiver asks for, or 0 */
    char answer[POST_ANSWER_BYTES]; /* the start of the body, as one line of ASCII */
    Error error;                    /* unless it was delivered */
} PostResult;

/* May free the post. */
typedef void (*PostDone)(void *data, const PostResult *result);

/* To the webhook's URL or one made from it, with the webhook's header. Borrows nothing. */
Post *post_new(const WebhookConfig *config, const char *url);

/* Abandons it if it is under way. Accepts NULL. */
void post_free(Post *post);

/* The value is one line. The webhook's own header of that name replaces it. */
void post_add_header(Post *post, const char *name, const char *value);

/* A post has either a body, or the parts of a multipart form. All of these copy what they are
 * given. */
void post_set_body(Post *post, const char *type, const void *bytes, size_t size);
void post_add_field(Post *post, const char *name, const char *text);
void post_add_jpeg(Post *post, const char *name, const char *file_name, GBytes *jpeg);

/* Calls `done` once: from posts_collect, or at once if the post cannot be started. */
void post_start(Post *post, CURLM *multi, PostDone done, void *data);

/* Moves all of them on, and finishes those that have ended. */
void posts_collect(CURLM *multi);
