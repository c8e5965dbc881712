#include "cli/timings.h"

#include <math.h>
#include <stdio.h>

#include "base/statistics.h"

/* Measured on a daemon whose cores are full. It spends this many times a camera's decoding and
 * analysis on it, since it also writes events and clips. */
static const double DAEMON_FACTOR = 1.1;
static const double HURRIED_SCAN = 0.5;    /* the share of scanning that a late frame still takes */
static const double LEAST_TEACHING = 0.15; /* the cores that the teacher and the learner keep */

static const char *const STAGE_NAMES[STAGES] = {
    [STAGE_SCAN_REGIONS] = "  attention and background",
    [STAGE_CHANNELS] = "  channels",
    [STAGE_LEVELS] = "  pyramid levels",
    [STAGE_CASCADE] = "  cascade",
    [STAGE_VERIFIER] = "  suppression and verifier",
    [STAGE_TRACKING] = "  tracking",
    [STAGE_BUFFERING] = "  buffering",
};

Timings timings_start(void)
{
    return (Timings){.frames = g_array_new(FALSE, FALSE, sizeof(float))};
}

void timings_clear(Timings *timings)
{
    g_array_unref(timings->frames);
}

static double sum_of_stages(const double seconds[STAGES])
{
    double sum = 0;
    for (Stage stage = 0; stage < STAGES; stage++)
        sum += seconds[stage];
    return sum;
}

void timings_add_frame(Timings *timings, double seconds, const Profile *profile)
{
    g_array_append_vals(timings->frames, &(float){(float)seconds}, 1);
    double elapsed = sum_of_stages(profile->seconds);
    for (Stage stage = 0; elapsed > 0 && stage < STAGES; stage++)
        timings->stages[stage] += seconds * profile->seconds[stage] / elapsed;
}

static void print_stage(const char *name, double seconds, double total)
{
    printf("%-28s%9.3f ms %4.0f%%\n", name, 1000 * seconds, 100 * seconds / total);
}

static void print_time(const char *name, double seconds)
{
    printf("%-28s%9.3f ms\n", name, 1000 * seconds);
}

/* Returns the total for one analysed frame. */
static double print_stages(const Timings *timings, CameraLoad load)
{
    double frames = timings->frames->len;
    double decoding = load.decoding / load.fps, analysis = sum_of_stages(timings->stages) / frames;
    double learning =
        timings->updates ? timings->update_seconds / timings->updates / load.update_interval : 0;
    double teacher = timings->teacher_seconds / frames;
    double total = decoding + analysis + teacher + learning;

    puts("\nCPU time for each analysed frame");
    if (decoding > 0)
        print_stage("decoding", decoding, total);
    else
        puts("decoding is not counted");
    print_stage("analysis", analysis, total);
    for (Stage stage = 0; stage < STAGES; stage++)
        print_stage(STAGE_NAMES[stage], timings->stages[stage] / frames, total);
    if (timings->teacher_queries)
        print_stage("teacher", teacher, total);
    if (timings->updates)
        print_stage("learning", learning, total);
    else
        puts("learning is not counted: no update fell due");
    print_time("total", total);
    return total;
}

/* The first frame is apart, because it allocates everything and looks everywhere. */
static void print_distribution(const Timings *timings)
{
    g_autoptr(GArray) later = g_array_copy(timings->frames);
    putchar('\n');
    print_time("first frame", g_array_index(later, float, 0));
    g_array_remove_index(later, 0);
    g_array_sort(later, compare_floats);
    print_time("mean frame", sum_of_stages(timings->stages) / timings->frames->len);
    if (later->len > 0) {
        print_time("99th percentile",
                   g_array_index(later, float, later->len - 1 - later->len / 100));
        print_time("worst later frame", g_array_index(later, float, later->len - 1));
    }
    if (timings->teacher_queries)
        print_time("mean query", timings->teacher_seconds / (double)timings->teacher_queries);
    if (timings->updates)
        print_time("mean update", timings->update_seconds / timings->updates);
}

/* The share of a core that a camera takes when there is none to spare. */
static double least_share(const Timings *timings, CameraLoad load)
{
    const double *stages = timings->stages;
    double scanning = stages[STAGE_CHANNELS] + stages[STAGE_LEVELS] + stages[STAGE_CASCADE];
    double analysis = sum_of_stages(stages) - (load.can_hurry ? 1 - HURRIED_SCAN : 0) * scanning;
    return DAEMON_FACTOR * (load.decoding + analysis / timings->frames->len * load.fps);
}

void timings_print(const Timings *timings, CameraLoad load, int cores)
{
    double share = print_stages(timings, load) * load.fps;
    print_distribution(timings);
    double most = floor((cores - LEAST_TEACHING) / least_share(timings, load));
    printf("\nOne such camera takes %.1f%% of a core. Cameras at that effort: %.0f\n", 100 * share,
           fmin(floor(cores / share), most));
    printf("With more, it scans, asks and learns less. Cameras this machine can carry: %.0f\n",
           most);
}
