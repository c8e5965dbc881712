#include "daemon/store/retention.h"

#include "daemon/store/delete.h"

enum {
    SECONDS_PER_DAY = 86400,
    MEGABYTE = 1000000,

    /* Emptying the log takes a few fsyncs, so a longer one spares the disk. */
    LONGEST_LOG = 4 * MEGABYTE,
    LOGS_PER_LIMIT = 8,

    /* Things outstay their time by at most this share of it, or these seconds. */
    PASSES_PER_LIFETIME = 100,
    LONGEST_INTERVAL_SECONDS = 600,
};

/* Not CLOCK_BOOTTIME, which takes the length of a suspend from the hardware's wall clock. */
static int64_t seconds_since_boot(void)
{
    return g_get_monotonic_time() / G_USEC_PER_SEC;
}

RetentionClock retention_clock_resume(Database *database)
{
    int64_t saved = database_integer(database, "SELECT seconds FROM tenure", "");
    return (RetentionClock){saved - seconds_since_boot()};
}

int64_t retention_clock_now(RetentionClock clock)
{
    return clock.at_boot + seconds_since_boot();
}

/* `time` is part of the format, and only version 0.1.0 reads it. */
void retention_clock_save(RetentionClock clock, Database *database)
{
    database_run(database, "UPDATE tenure SET (seconds, time) = (?, ?)", "II",
                 retention_clock_now(clock), (int64_t)g_get_real_time());
}

bool retention_age_of(Database *database, const char *id, int64_t *age)
{
    Rows *row =
        database_query(database, "SELECT seconds - kept FROM events, tenure WHERE id = ?", "s", id);
    bool found = database_next(database, row);
    *age = found ? sqlite3_column_int64(row, 0) * G_USEC_PER_SEC : 0;
    return found;
}

int64_t retention_log_size(StoreLimits limits)
{
    return MIN(LONGEST_LOG, (int64_t)limits.max_megabytes * MEGABYTE / LOGS_PER_LIMIT);
}

/* Leaves room for the log, and for the commit that takes it past its size. */
static int64_t largest_file(StoreLimits limits)
{
    return (int64_t)limits.max_megabytes * MEGABYTE - 2 * retention_log_size(limits);
}

int64_t retention_interval(StoreLimits limits)
{
    double seconds = limits.keep_days * SECONDS_PER_DAY / PASSES_PER_LIFETIME;
    return (int64_t)(MIN(seconds, LONGEST_INTERVAL_SECONDS) * G_USEC_PER_SEC);
}

bool retention_is_over_size(Database *database, StoreLimits limits)
{
    return database_size(database) > largest_file(limits);
}

/* Deletes a little of the oldest, if that was kept before this time of the retention clock. Open
 * events stay. */
static bool delete_oldest(Database *database, int64_t before)
{
    Rows *oldest = database_query(
        database, "SELECT event, kept FROM events WHERE ended ORDER BY event LIMIT 1", "");
    bool found = database_next(database, oldest);
    int64_t event = found ? sqlite3_column_int64(oldest, 0) : 0;
    int64_t kept = found ? sqlite3_column_int64(oldest, 1) : INT64_MAX;
    if (database_run(database,
                     "DELETE FROM detections WHERE kept < ? AND detection IN"
                     " (SELECT detection FROM detections ORDER BY detection LIMIT ?)",
                     "Ii", MIN(kept, before), DETECTIONS_AT_ONCE))
        return true;
    if (kept < before)
        delete_event(database, event);
    return kept < before;
}

/* For when open events alone fill the file. */
static bool delete_a_picture(Database *database)
{
    return database_run(database,
                        "DELETE FROM pictures WHERE event = (SELECT min(event) FROM pictures)", "");
}

/* Goes a log's worth further than it must, so that the next commits need not come back. */
static bool make_room(Database *database, StoreLimits limits)
{
    return database_used(database) > largest_file(limits) - retention_log_size(limits) &&
           (delete_oldest(database, INT64_MAX) || delete_a_picture(database));
}

/* Free pages are left to be used again, unless they make the file too large. */
static bool shrink(Database *database, StoreLimits limits)
{
    int64_t size = database_size(database);
    if (size > largest_file(limits))
        database_run(database, "PRAGMA incremental_vacuum(16)", "");
    return database_size(database) < size;
}

/* A run that adds nothing and ends in a power cut must still count. An empty file is left alone. */
static void save_age(Database *database, RetentionClock clock)
{
    if (database_integer(database,
                         "SELECT seconds < ? AND (EXISTS (SELECT * FROM events)"
                         " OR EXISTS (SELECT * FROM detections)) FROM tenure",
                         "I", retention_clock_now(clock)))
        retention_clock_save(clock, database);
}

bool retention_run(Database *database, StoreLimits limits, RetentionClock clock,
                   RetentionPass *pass)
{
    int64_t expiry = retention_clock_now(clock) - (int64_t)(limits.keep_days * SECONDS_PER_DAY);
    pass->over_size |= database_used(database) > largest_file(limits);
    TimeSlice slice = time_slice_begin(database);
    while ((pass->over_size && make_room(database, limits)) || delete_oldest(database, expiry) ||
           shrink(database, limits)) {
        pass->deleted = true;
        if (time_slice_is_over(&slice, database))
            return true;
    }
    save_age(database, clock);
    return false;
}
