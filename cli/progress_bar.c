#include "cli/progress_bar.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

/* A line that wrapped in a narrow terminal could not be erased. */
#define UNWRAPPED(text) "\033[?7l" text "\033[?7h"

static const int64_t REDRAW_INTERVAL = 100 * G_TIME_SPAN_MILLISECOND;
static const char BAR[] = "====================";

ProgressBar progress_bar_start(void)
{
    bool can_redraw = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (ProgressBar){.visible = can_redraw, .began = g_get_monotonic_time()};
}

static void append_bar(GString *line, double share)
{
    int width = sizeof BAR - 1;
    g_string_append_printf(line, "[%-*.*s] %3d%%  ", width, (int)(share * width), BAR,
                           (int)(share * 100));
}

void progress_bar_show(ProgressBar *bar, double share, const char *format, ...)
{
    int64_t now = g_get_monotonic_time();
    if (!bar->visible || now < bar->due)
        return;
    bar->due = now + REDRAW_INTERVAL;

    int seconds = (int)((now - bar->began) / G_TIME_SPAN_SECOND);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%d:%02d  ", seconds / 60, seconds % 60);
    if (share >= 0)
        append_bar(line, MIN(share, 1));
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
    fprintf(stderr, ERASE_LINE UNWRAPPED("%s"), line->str);
}

void progress_bar_erase(ProgressBar *bar)
{
    if (bar->due)
        fputs(ERASE_LINE, stderr);
    bar->due = 0;
}
