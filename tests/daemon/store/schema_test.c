#include "daemon/store/schema.h"

#include <sys/stat.h>

#include "tests/daemon/store/stock.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(schema, .init = scratch_enter, .fini = scratch_leave);

static GBytes *contents_of(const char *path)
{
    char *bytes;
    gsize size;
    cr_assert(g_file_get_contents(path, &bytes, &size, NULL), "%s", path);
    return g_bytes_new_take(bytes, size);
}

static void expect_refused_and_unharmed(Database *database, const char *sql, const char *message)
{
    Error error;
    database_script(database, sql);
    cr_assert(database_check(database, &error), "%s", error.message);
    database_close(database, true);

    g_autoptr(GBytes) before = contents_of(DATABASE_FILE);
    cr_assert_null(schema_open(FOLDER, &error));
    expect_message(error, message);
    g_autoptr(GBytes) after = contents_of(DATABASE_FILE);
    cr_expect(g_bytes_equal(before, after));
}

Test(schema, a_later_format_is_left_alone)
{
    expect_refused_and_unharmed(schema_open(FOLDER, &(Error){""}), "PRAGMA user_version = 2",
                                "it has format 2");
}

Test(schema, a_later_format_is_not_taken_for_corrupt_when_sqlite_cannot_read_its_tables)
{
    expect_refused_and_unharmed(schema_open(FOLDER, &(Error){""}),
                                "PRAGMA user_version = 2; PRAGMA writable_schema = ON;"
                                "UPDATE sqlite_schema SET sql = sql || ' WITH NOVELTY'",
                                "it has format 2");
}

Test(schema, another_programs_database_is_left_alone)
{
    expect_refused_and_unharmed(database_open(scratch_text(DATABASE_FILE, ""), DATABASE_WRITE),
                                "CREATE TABLE recipes (name)", "another program's");
}

static unsigned mode_of(const char *path)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "%s", path);
    return status.st_mode & ACCESSPERMS;
}

Test(schema, files_are_private_even_when_restored_by_a_careless_copy)
{
    umask(0);
    for (int run = 0; run < 2; run++) {
        stock_open();
        cr_expect_eq(mode_of(FOLDER), 0700);
        cr_expect_eq(mode_of(DATABASE_FILE), 0600);
        cr_expect(mode_of(DATABASE_FILE "-wal") == 0600 && mode_of(DATABASE_FILE "-shm") == 0600);
        event_file_close(event_file, false);
        chmod(DATABASE_FILE, 0666);
    }
}
