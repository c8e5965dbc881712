#include "daemon/store/database.h"

#include <errno.h>

enum {
    PAGE_BYTES = 4096,
    LOCK_WAIT_MILLISECONDS = 1000,        /* for another program that has the file open */
    INSTRUCTIONS_PER_CLOCK_CHECK = 50000, /* about a millisecond's worth */
};

struct Database {
    sqlite3 *handle;
    DatabaseUse use;
    GHashTable *statements; /* by the address of their text */
    int64_t deadline;       /* of a read; monotonic */
    int log_pages;
    bool failed, damaged;
    Error error;
};

/* Returns whether the result is a success. Call it before anything else can change errno. */
static bool note(Database *database, int result)
{
    int cause = errno;
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    database->damaged |= result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
    if (database->failed)
        return false;
    database->failed = true;
    if (result == SQLITE_INTERRUPT)
        return error_set(&database->error, "the search took over %d s; narrow its time span",
                         LONGEST_READ_SECONDS);
    if (cause && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN))
        return error_set(&database->error, "%s (%s)", sqlite3_errstr(result), g_strerror(cause));
    return error_set(&database->error, "%s", sqlite3_errmsg(database->handle));
}

static int is_overdue(void *data)
{
    const Database *database = data;
    return g_get_monotonic_time() > database->deadline;
}

/* Having this hook also turns SQLite's own checkpoints off. */
static int on_commit(void *data, sqlite3 *handle G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                     int log_pages)
{
    Database *database = data;
    database->log_pages = log_pages;
    return SQLITE_OK;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Database *database_open(const char *path, DatabaseUse use)
{
    Database *database = g_new0(Database, 1);
    database->use = use;
    database->deadline = INT64_MAX;
    database->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int mode = use == DATABASE_WRITE ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    if (!note(database, sqlite3_open_v2(path, &database->handle, mode | SQLITE_OPEN_NOMUTEX, NULL)))
        return database;
    sqlite3_busy_timeout(database->handle, LOCK_WAIT_MILLISECONDS);
    sqlite3_progress_handler(database->handle, INSTRUCTIONS_PER_CLOCK_CHECK, is_overdue, database);
    sqlite3_wal_hook(database->handle, on_commit, database);
    /* No copy of a picture may stray into a temporary folder. */
    database_script(database, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;"
                              "PRAGMA page_size = 4096");
    return database;
}

void database_close(Database *database, bool tidy)
{
    if (!database)
        return;
    g_hash_table_unref(database->statements);
    if (database->handle)
        sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !tidy, NULL);
    sqlite3_close(database->handle);
    g_free(database);
}

void database_begin(Database *database)
{
    if (database->use == DATABASE_READ)
        database->deadline = g_get_monotonic_time() + LONGEST_READ_SECONDS * G_TIME_SPAN_SECOND;
    database_run(database, database->use == DATABASE_READ ? "BEGIN" : "BEGIN IMMEDIATE", "");
}

bool database_end(Database *database, Error *error)
{
    database->deadline = INT64_MAX;
    GHashTableIter statements;
    g_hash_table_iter_init(&statements, database->statements);
    for (void *statement; g_hash_table_iter_next(&statements, NULL, &statement);)
        sqlite3_reset(statement);
    database_run(database, "COMMIT", "");
    if (!sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    return database_check(database, error);
}

bool database_check(Database *database, Error *error)
{
    if (!database->failed)
        return true;
    database->failed = false;
    *error = database->error;
    return false;
}

bool database_is_damaged(const Database *database)
{
    return database->damaged;
}

void database_script(Database *database, const char *sql)
{
    if (!database->failed)
        note(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

static int bind_bytes(Rows *rows, int index, GBytes *bytes)
{
    gsize size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return sqlite3_bind_blob64(rows, index, data, size, SQLITE_STATIC);
}

static int bind_value(Rows *rows, int index, char type, va_list *values)
{
    switch (type) {
    case 'i':
        return sqlite3_bind_int(rows, index, va_arg(*values, int));
    case 'I':
        return sqlite3_bind_int64(rows, index, va_arg(*values, int64_t));
    case 'f':
        return sqlite3_bind_double(rows, index, va_arg(*values, double));
    case 's':
        return sqlite3_bind_text(rows, index, va_arg(*values, const char *), -1, SQLITE_STATIC);
    default:
        return bind_bytes(rows, index, va_arg(*values, GBytes *));
    }
}

static Rows *prepare(Database *database, const char *sql, const char *types, va_list *values)
{
    if (database->failed)
        return NULL;
    Rows *rows = g_hash_table_lookup(database->statements, sql);
    if (!rows) {
        if (!note(database, sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                               &rows, NULL)))
            return NULL;
        g_hash_table_insert(database->statements, (void *)sql, rows);
    }
    sqlite3_reset(rows);
    for (int i = 0; types[i]; i++)
        note(database, bind_value(rows, i + 1, types[i], values));
    return rows;
}

Rows *database_query(Database *database, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    Rows *rows = prepare(database, sql, types, &values);
    va_end(values);
    return rows;
}

bool database_next(Database *database, Rows *rows)
{
    if (database->failed)
        return false;
    int result = sqlite3_step(rows);
    note(database, result);
    return result == SQLITE_ROW;
}

int database_run(Database *database, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    Rows *rows = prepare(database, sql, types, &values);
    va_end(values);
    while (database_next(database, rows))
        continue;
    return database->failed ? 0 : sqlite3_changes(database->handle);
}

int64_t database_integer(Database *database, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    Rows *rows = prepare(database, sql, types, &values);
    va_end(values);
    int64_t integer = database_next(database, rows) ? sqlite3_column_int64(rows, 0) : 0;
    note(database, sqlite3_reset(rows));
    return integer;
}

int64_t database_size(Database *database)
{
    return database_integer(database, "PRAGMA page_count", "") * PAGE_BYTES;
}

int64_t database_used(Database *database)
{
    int64_t unused = database_integer(database, "PRAGMA freelist_count", "") * PAGE_BYTES;
    return database_size(database) - unused;
}

int64_t database_log_size(const Database *database)
{
    return (int64_t)database->log_pages * PAGE_BYTES;
}

static bool checkpoint(Database *database, int mode)
{
    sqlite3_busy_timeout(database->handle, 0);
    int result = sqlite3_wal_checkpoint_v2(database->handle, NULL, mode, NULL, NULL);
    bool done = result != SQLITE_BUSY && note(database, result);
    sqlite3_busy_timeout(database->handle, LOCK_WAIT_MILLISECONDS);
    return done;
}

void database_copy_log(Database *database)
{
    checkpoint(database, SQLITE_CHECKPOINT_PASSIVE);
}

bool database_empty_log(Database *database)
{
    bool emptied = checkpoint(database, SQLITE_CHECKPOINT_TRUNCATE);
    if (emptied)
        database->log_pages = 0;
    return emptied;
}
