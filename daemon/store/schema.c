#include "daemon/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

#define FILE_NAME "events.db"
#define APPLICATION_ID 0x65677274 /* "egrt" */
#define FORMAT 1

enum { PRIVATE_FILE = 0600 };

/* The log comes first: SQLite would delete one that it found without its file. */
static const char *const FILE_NAMES[] = {FILE_NAME "-wal", FILE_NAME "-shm", FILE_NAME};

/* Times are microseconds since 1970. Rows are numbered as they come, and `kept` is the retention
 * clock at that moment (see retention.h, and the table tenure), so the oldest is the first whatever
 * the clock has done. */
static const char TABLES[] =
    "CREATE TABLE tenure (seconds INT, time INT);"
    "INSERT INTO tenure VALUES (0, 0);"

    "CREATE TABLE sources (source INTEGER PRIMARY KEY, camera TEXT, label TEXT,"
    "  UNIQUE (camera, label));"

    /* `zones` is a JSON list. The snapshot was `taken` of the box x, y, w, h. */
    "CREATE TABLE events (event INTEGER PRIMARY KEY, id TEXT UNIQUE, kept INT, source INT,"
    "  track INT, start INT, seen INT, ended INT, confidence REAL, grade INT, zones TEXT,"
    "  width INT, height INT, taken INT, x INT, y INT, w INT, h INT, false_positive INT DEFAULT 0);"
    "CREATE INDEX open_events ON events (event) WHERE NOT ended;"

    "CREATE TABLE pictures (event INTEGER PRIMARY KEY, thumbnail BLOB, snapshot BLOB);"

    /* Events that were deleted while they were open, until they end. */
    "CREATE TABLE erased (id TEXT PRIMARY KEY) WITHOUT ROWID;"

    "CREATE TABLE detections (detection INTEGER PRIMARY KEY, kept INT, source INT, event INT,"
    "  time INT, frame INT, stream_time INT, model_version INT, track INT, confidence REAL,"
    "  x INT, y INT, w INT, h INT);"
    "CREATE INDEX detections_by_time ON detections (source, time);"
    "CREATE INDEX paths ON detections (event) WHERE event NOTNULL;";

/* The index of events. A shelf lists, in order of time, the events of one source, one zone and one
 * grade of confidence; those of the zone '' list them all. Any filter is then a choice of shelves,
 * and a page is a merge of their ends, however rare its events are. Triggers maintain it. It is
 * part of format 1. It pays without snapshots or with a larger max_megabytes, when the file holds
 * too many events to scan for each page. */
#define SHELVES_OF_NEW "(SELECT '' AS zone UNION SELECT value FROM json_each(new.zones))"
#define LIST_NEW                                                                                   \
    "INSERT INTO shelves (zone, source, grade, best)"                                              \
    "  SELECT zone, new.source, new.grade, new.confidence FROM " SHELVES_OF_NEW " WHERE true"      \
    "  ON CONFLICT DO UPDATE SET best = excluded.best WHERE best < excluded.best;"                 \
    "INSERT INTO listings SELECT shelf, new.start, new.event, new.confidence FROM shelves"         \
    "  WHERE zone IN " SHELVES_OF_NEW " AND source = new.source AND grade = new.grade;"
#define UNLIST_OLD                                                                                 \
    "DELETE FROM listings WHERE start = old.start AND event = old.event AND shelf IN"              \
    "  (SELECT shelf FROM shelves WHERE source = old.source AND grade = old.grade);"

static const char INDEX[] =
    "CREATE TABLE shelves (shelf INTEGER PRIMARY KEY, source INT, grade INT, zone TEXT, best REAL,"
    "  UNIQUE (source, grade, zone));"
    "CREATE TABLE listings (shelf INT, start INT, event INT, confidence REAL,"
    "  PRIMARY KEY (shelf, start, event)) WITHOUT ROWID;"

    "CREATE TRIGGER event_added AFTER INSERT ON events BEGIN " LIST_NEW " END;"

    "CREATE TRIGGER event_changed AFTER UPDATE OF confidence, zones ON events"
    "  WHEN new.confidence <> old.confidence OR new.zones <> old.zones"
    "  BEGIN " UNLIST_OLD LIST_NEW " END;"

    "CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN " UNLIST_OLD
    "  DELETE FROM pictures WHERE event = old.event;"
    "  DELETE FROM detections WHERE event = old.event;"
    "  INSERT INTO erased SELECT old.id WHERE NOT old.ended;"
    "END;";

/* See deliveries.h. Version 0.1.0 neither makes nor minds this table, so it needs no new format. */
static const char DELIVERIES[] = "CREATE TABLE IF NOT EXISTS deliveries (id TEXT, receiver TEXT,"
                                 "  start_delivered INT, PRIMARY KEY (id, receiver)) WITHOUT ROWID";

/* See crossings.h. It needs no new format either. */
static const char CROSSINGS[] =
    "CREATE TABLE IF NOT EXISTS crossings (camera TEXT, line TEXT, label TEXT, hour INT,"
    "  inward INT, outward INT, PRIMARY KEY (camera, line, label, hour)) WITHOUT ROWID";

char *schema_path(const char *folder)
{
    return g_build_filename(folder, FILE_NAME, NULL);
}

/* SQLite would let everyone read a file that it made. Its log takes after the file. */
static bool make_file(const char *folder, const char *path, Error *error)
{
    if (!files_make_folder(folder))
        return error_set(error, "cannot make the folder: %s", g_strerror(errno));
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
    if (file >= 0)
        close(file);
    return file >= 0 || errno == EEXIST || error_set(error, "%s", g_strerror(errno));
}

/* For files that came back from a backup. */
static void make_private(const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FILE_NAMES); i++) {
        g_autofree char *path = g_build_filename(folder, FILE_NAMES[i], NULL);
        chmod(path, PRIVATE_FILE);
    }
}

static bool create_tables(Database *database, Error *error)
{
    database_script(database, "PRAGMA auto_vacuum = INCREMENTAL");
    database_begin(database);
    database_script(database, TABLES);
    database_script(database, INDEX);
    database_script(database, "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID));
    database_script(database, "PRAGMA user_version = " G_STRINGIFY(FORMAT));
    return database_end(database, error);
}

static bool check_format(Database *database, Error *error)
{
    int64_t application = database_integer(database, "PRAGMA application_id", "");
    int64_t format = database_integer(database, "PRAGMA user_version", "");
    if (application == APPLICATION_ID && format > FORMAT)
        return error_set(error,
                         "it has format %d, and this egret knows only format %d; upgrade egret, or "
                         "move the file away",
                         (int)format, FORMAT);
    /* Only now, since SQLite calls a file corrupt whose tables are beyond it. */
    int64_t tables = database_integer(database, "SELECT count(*) FROM sqlite_schema", "");
    if (!database_check(database, error))
        return false;
    if (!application && !format && !tables)
        return create_tables(database, error);
    return (application == APPLICATION_ID && format == FORMAT) ||
           error_set(error, "it is another program's database; move it away, or choose another "
                            "[storage] dir");
}

/* In this mode a commit outlasts the process with no fsync, and only a checkpoint has to wait for
 * the disk. A power cut may undo the last commits, but leaves the file whole. */
static bool use_log(Database *database, Error *error)
{
    database_script(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    return database_check(database, error);
}

static bool add_later_tables(Database *database, Error *error)
{
    database_script(database, DELIVERIES);
    database_script(database, CROSSINGS);
    return database_check(database, error);
}

static Database *try_open(const char *folder, bool *damaged, Error *error)
{
    g_autofree char *path = schema_path(folder);
    if (!make_file(folder, path, error))
        return NULL;
    Database *database = database_open(path, DATABASE_WRITE);
    if (check_format(database, error) && use_log(database, error) &&
        add_later_tables(database, error)) {
        make_private(folder);
        return database;
    }
    *damaged = database_is_damaged(database);
    database_close(database, false);
    return NULL;
}

Database *schema_open(const char *folder, Error *error)
{
    bool damaged = false;
    Database *database = try_open(folder, &damaged, error);
    return damaged && schema_set_aside(folder, error) ? try_open(folder, &damaged, error)
                                                      : database;
}

bool schema_set_aside(const char *folder, Error *error)
{
    g_autofree char *aside = g_build_filename(folder, "corrupt-XXXXXX", NULL);
    bool moved = g_mkdtemp(aside) != NULL;
    for (size_t i = 0; moved && i < G_N_ELEMENTS(FILE_NAMES); i++) {
        g_autofree char *from = g_build_filename(folder, FILE_NAMES[i], NULL);
        g_autofree char *to = g_build_filename(aside, FILE_NAMES[i], NULL);
        moved = rename(from, to) == 0 || errno == ENOENT;
    }
    if (!moved) {
        error_set(error, "it is corrupt, and cannot be set aside: %s", g_strerror(errno));
        rmdir(aside);
        return false;
    }
    log_line(LOG_ERR, "the database of events is corrupt; it is now in %s, and a new one begins",
             aside);
    return true;
}
