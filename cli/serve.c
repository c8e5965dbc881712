/* egret serve. The daemon runs on a thread of its own, and the main thread only waits for signals.
 * It can therefore end the process in time even while a camera or a disk hangs. */
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "cli/command.h"
#include "config/number.h"
#include "daemon/daemon.h"

/* Seconds for an orderly stop. Nothing that egret writes is harmed by a sudden one. */
static const double DEFAULT_GRACE = 1.5, SHORTEST_GRACE = 1, LONGEST_GRACE = 3600;

/* Larger blocks go back to the system when freed. Left alone, glibc raises this limit, and the
 * pictures of closed connections then pile up unused in each thread's arena. */
enum { MMAP_THRESHOLD_BYTES = 128 * 1024 };

/* Smaller ones leave holes in the arenas, which glibc gives back only when it is asked to. */
static const struct timespec TRIM_INTERVAL = {.tv_sec = 20};

static ConfigArguments arguments;

static const Option OPTIONS[] = {
    {"config", "FILE", "the settings; SIGHUP reads them again", .letter = 'c',
     .text = &arguments.path},
    {"group", "NAME", "run only this group's cameras, with storage of its own",
     .text = &arguments.group},
    {"listen", "ADDRESS", "the address and port, in place of [http] listen",
     .text = &arguments.listen},
    {0},
};

typedef struct {
    Daemon *daemon;
    Error *error;
    atomic_bool succeeded; /* orders the two threads for ThreadSanitizer, which misses the join */
} DaemonThread;

static void *run_daemon(void *data)
{
    DaemonThread *run = data;
    run->succeeded = daemon_run(run->daemon, run->error);
    kill(getpid(), SIGTERM); /* after a failed start, the main thread is still waiting for one */
    return NULL;
}

/* In microseconds. */
static bool read_grace(int64_t *grace, Error *error)
{
    static const char VARIABLE[] = "EGRET_STOP_SECONDS";
    const char *text = g_getenv(VARIABLE);
    double seconds = DEFAULT_GRACE;
    if (text && *text && !number_parse_real(text, SHORTEST_GRACE, LONGEST_GRACE, &seconds, error))
        return error_prefix(error, "%s", VARIABLE);
    *grace = (int64_t)(seconds * G_USEC_PER_SEC);
    return true;
}

static void join_or_exit(pthread_t thread, int64_t grace)
{
    int64_t end = g_get_monotonic_time() + grace;
    struct timespec deadline = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};
    if (pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &deadline) != 0)
        _exit(STATUS_DONE);
}

static void relay_signals_until_stop(Daemon *daemon, const sigset_t *signals)
{
    for (;;) {
        int received = sigtimedwait(signals, NULL, &TRIM_INTERVAL);
        if (received == SIGHUP)
            daemon_request_reload(daemon);
        else if (received > 0)
            return;
        else
            malloc_trim(0);
    }
}

static bool supervise(Daemon *daemon, int64_t grace, Error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL); /* every later thread inherits this */
    signal(SIGPIPE, SIG_IGN);

    DaemonThread run = {.daemon = daemon, .error = error};
    pthread_t thread;
    if (!thread_start(&thread, "egret-loop", run_daemon, &run, error))
        return false;
    relay_signals_until_stop(daemon, &signals);
    daemon_request_stop(daemon);
    join_or_exit(thread, grace);
    return run.succeeded;
}

static Status serve(StringList operands, Error *error)
{
    g_autofree const char **sources = g_new0(const char *, operands.count + 1);
    for (int i = 0; i < operands.count; i++)
        sources[i] = operands.items[i];
    arguments.sources = sources;

    umask(S_IRWXG | S_IRWXO); /* all that the daemon stores is private */
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
    int64_t grace = 0;
    Daemon *daemon = read_grace(&grace, error) ? daemon_new(&arguments, grace, error) : NULL;
    if (!daemon)
        return STATUS_FAILED;
    bool succeeded = supervise(daemon, grace, error);
    daemon_free(daemon);
    return succeeded ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"Start with no camera, and add them in the web page", "egret serve"},
    {"Try one camera, with every setting at its default", "egret serve rtsp://camera.local/stream"},
    {"Run the cameras of a configuration", "egret serve --config egret.conf"},
    {"Run one group of a site",
     "egret serve --config site.conf --group north --listen 0.0.0.0:8471"},
    {0},
};

const Command SERVE_COMMAND = {
    .name = "serve",
    .operands = "[SOURCE...]",
    .summary = "Run the daemon; bare sources become cam1, cam2 and so on",
    .details = "A source is a video file or an rtsp://, http:// or v4l2:// URL. The log gives the "
               "address of the web page and the API, and says where the token is. SIGTERM or "
               "Ctrl-C stops the daemon.",
    .examples = EXAMPLES,
    .max_operands = INT_MAX,
    .options = OPTIONS,
    .run = serve,
};
