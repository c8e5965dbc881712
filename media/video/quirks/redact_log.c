#include "media/video/quirks/redact_log.h"

#include <gst/gst.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* In any letter case. */
static const char *const SECRET_MARKERS[] = {"authorization", "password", "passwd", "pwd", "token"};

static size_t safe_length(const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < G_N_ELEMENTS(SECRET_MARKERS); i++) {
        const char *found = strcasestr(text, SECRET_MARKERS[i]);
        if (found)
            length = MIN(length, (size_t)(found - text));
    }
    const char *url = strstr(text, "://");
    return url && strchr(url, '@') ? MIN(length, (size_t)(url - text)) : length;
}

/* A message cannot be changed, so the start of one is logged anew and comes back here. */
static void log_safely(GstDebugCategory *category, GstDebugLevel level, const char *file,
                       const char *function, int line, GObject *object, GstDebugMessage *message,
                       void *output)
{
    const char *text = gst_debug_message_get(message);
    size_t length = text ? safe_length(text) : 0;
    if (text && text[length])
        gst_debug_log(category, level, file, function, line, object, "%.*s[withheld]", (int)length,
                      text);
    else
        gst_debug_log_default(category, level, file, function, line, object, message, output);
}

/* Without its own logger GStreamer opens no file. NULL stands for standard error. */
static void replace_logger(void)
{
    const char *path = g_getenv("GST_DEBUG_FILE");
    gst_debug_remove_log_function(gst_debug_log_default);
    gst_debug_add_log_function(log_safely, path ? fopen(path, "we") : NULL, NULL);
}

void redact_log_install(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_logger);
}
