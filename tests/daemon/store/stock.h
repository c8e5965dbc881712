/* Made-up events, and a database in a scratch folder to put them in. */
#pragma once

#include "daemon/store/event_file.h"
#include "daemon/store/query.h"

#define FOLDER "storage"
#define DATABASE_FILE FOLDER "/events.db"
#define DAWN INT64_C(1900000800000000) /* on the hour */

static const StoreLimits ROOMY = {.keep_days = 14, .max_megabytes = 2000};

/* An ended event of the camera "porch", that many seconds after DAWN. Its id is the number. */
Event stock_event(int number);

/* Pictures that repeat the word, so that any page of a file that holds a part of one shows it. */
Event *stock_pictured(Event draft, const char *word, size_t bytes);

/* Whether the word is anywhere in the database's file or its log. */
bool stock_files_hold(const char *word);

/* ---- For tests without the store's threads ---- */

extern EventFile *event_file;
extern WriteBatch *batch; /* what stock_commit will write */

void stock_set_up(void);
void stock_tear_down(void);

/* Opens and recovers the folder's database. Returns how many events had been left open. */
guint stock_open(void);

/* Takes the event over. */
void stock_put(Event *event);
void stock_put_point(const char *camera, int second, float confidence, const Event *event);
void stock_commit(void);

/* The ids of a page, with a space after each. It lasts until the next call. */
const char *stock_page(Database *database, QueryFilter *filter, int limit);
const char *stock_ids(Database *database);

int64_t stock_rows(const char *table);
