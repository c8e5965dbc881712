/* One connection to SQLite, for one thread at a time.
 *
 * The first failure sticks: later statements do nothing and give no rows, until database_end
 * reports it. Code between database_begin and database_end therefore reads as if all went well. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Database Database;
typedef sqlite3_stmt Rows;

typedef enum { DATABASE_READ, DATABASE_WRITE } DatabaseUse;

/* Of a file that exists. A failure shows in database_check. */
Database *database_open(const char *path, DatabaseUse use);

/* With `tidy`, the write-ahead log is folded into the file and removed; without, neither is
 * touched. Accepts NULL. */
void database_close(Database *database, bool tidy);

/* A transaction. One that only reads fails if it takes longer than LONGEST_READ_SECONDS. */
enum { LONGEST_READ_SECONDS = 10 };
void database_begin(Database *database);

/* Commits, or else rolls back and says why. */
bool database_end(Database *database, Error *error);

/* Says and forgets the first failure, if there was one. For use outside a transaction. */
bool database_check(Database *database, Error *error);

/* Whether any failure so far has shown the file to be corrupt. */
bool database_is_damaged(const Database *database);

/* Runs several statements, once. */
void database_script(Database *database, const char *sql);

/* These take one statement, which must be a constant since it is prepared once, and a letter for
 * each of its parameters: i int, I int64_t, f double, s string, b GBytes. Pointers may be NULL, and
 * are borrowed for as long as the rows are read. */

/* Step through them with database_next. They last until the statement is used again. */
Rows *database_query(Database *database, const char *sql, const char *types, ...);
bool database_next(Database *database, Rows *rows);

/* Returns how many rows it changed. */
int database_run(Database *database, const char *sql, const char *types, ...);

/* The first column of the first row, or 0. */
int64_t database_integer(Database *database, const char *sql, const char *types, ...);

/* Bytes: of the file, of those of its pages that hold something, and of the write-ahead log. */
int64_t database_size(Database *database);
int64_t database_used(Database *database);
int64_t database_log_size(const Database *database);

/* Both copy the write-ahead log into the file, and wait for no reader. The second also cuts the log
 * to nothing, and returns false if a reader was in the way. */
void database_copy_log(Database *database);
bool database_empty_log(Database *database);
