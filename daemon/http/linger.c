#include "daemon/http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_LINGERING = 32, LINGER_MILLISECONDS = 5000, GULP_BYTES = 65536 };

typedef struct {
    GQueue *lingering;
    int socket;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
} Linger;

static void on_handle_closed(uv_handle_t *handle)
{
    Linger *linger = handle->data;
    if (--linger->open_handles == 0)
        g_free(linger);
}

static void stop(Linger *linger)
{
    g_queue_remove(linger->lingering, linger);
    uv_close((uv_handle_t *)&linger->poll, on_handle_closed);
    uv_close((uv_handle_t *)&linger->timer, on_handle_closed);
    close(linger->socket);
}

static void on_readable(uv_poll_t *poll, int status, int events G_GNUC_UNUSED)
{
    Linger *linger = poll->data;
    char unwanted[GULP_BYTES];
    ssize_t count = read(linger->socket, unwanted, sizeof unwanted);
    if (status < 0 || count == 0 || (count < 0 && errno != EAGAIN))
        stop(linger);
}

static void on_time_up(uv_timer_t *timer)
{
    stop(timer->data);
}

void linger_start(GQueue *lingering, uv_loop_t *loop, int socket)
{
    int twin = lingering->length < MAX_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (twin < 0)
        return;
    Linger *linger = g_new(Linger, 1);
    *linger = (Linger){lingering, twin, .open_handles = 2};
    uv_poll_init(loop, &linger->poll, twin);
    uv_timer_init(loop, &linger->timer);
    linger->poll.data = linger->timer.data = linger;
    uv_poll_start(&linger->poll, UV_READABLE, on_readable);
    uv_timer_start(&linger->timer, on_time_up, LINGER_MILLISECONDS, 0);
    g_queue_push_tail(lingering, linger);
}

void linger_stop_all(GQueue *lingering)
{
    while (lingering->head)
        stop(lingering->head->data);
}
