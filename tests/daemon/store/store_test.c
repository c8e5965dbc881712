/* The store with its threads. The test's own thread stands for the loop. */
#include "daemon/store/store.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/delete.h"
#include "tests/daemon/store/stock.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

enum { PAGE_BYTES = 4096, PICTURE_BYTES = 50000 };

static uv_async_t wake;
static Store *store;
static int unfinished; /* jobs */
static Error failure;  /* of the last to finish */

static void start(StoreLimits limits)
{
    store = store_new(&wake);
    store_configure(store, FOLDER, limits);
}

static void stop(void)
{
    g_clear_pointer(&store, store_free);
}

static void set_up(void)
{
    scratch_enter();
    uv_async_init(uv_default_loop(), &wake, NULL);
    start(ROOMY);
}

static void tear_down(void)
{
    stop();
    scratch_leave();
}

TestSuite(store, .init = set_up, .fini = tear_down, .timeout = 120);

#define POLL_UNTIL(condition)                                                                      \
    while (store_poll(store), !(condition))                                                        \
    g_usleep(G_TIME_SPAN_MILLISECOND)

static void finish(void *data G_GNUC_UNUSED, const Error *error)
{
    failure = error ? *error : (Error){""};
    unfinished--;
}

static bool submit(StoreJobKind kind, bool (*work)(Database *, void *), void *data)
{
    bool taken = store_submit(store, (StoreJob){kind, work, finish, .data = data});
    unfinished += taken;
    return taken;
}

static bool succeeds(StoreJobKind kind, bool (*work)(Database *, void *), void *data)
{
    cr_assert(submit(kind, work, data));
    POLL_UNTIL(!unfinished);
    return !*failure.message;
}

static bool list(Database *database, void *ids)
{
    *(const char **)ids = stock_ids(database);
    return false;
}

static const char *ids_by(StoreJobKind kind)
{
    const char *ids = NULL;
    cr_assert(succeeds(kind, list, &ids), "%s", failure.message);
    return ids;
}

static bool erase(Database *database, void *request)
{
    return delete_some(database, request);
}

static CommitSeq put(Event draft, const char *word)
{
    Event *event = stock_pictured(draft, word, PICTURE_BYTES);
    CommitSeq seq = store_put_event(store, &(EventMessage){EVENT_END, event, event});
    event_release(event);
    return seq;
}

static void commit(Event draft, const char *word)
{
    CommitSeq seq = put(draft, word);
    POLL_UNTIL(store_is_settled(store, seq, 0));
}

Test(store, commits_what_waits_when_it_stops)
{
    put(stock_event(1), "face");
    stop();
    cr_expect_not(g_file_test(DATABASE_FILE "-wal", G_FILE_TEST_EXISTS));
    start(ROOMY);
    cr_expect_str_eq(ids_by(JOB_READ), "1 ");
}

Test(store, a_deletion_finishes_when_no_picture_of_the_event_is_left_on_the_disk)
{
    Event event = stock_event(1);
    commit(event, "early face");
    commit(stock_event(2), "other face");
    event.snapshot.time++;
    commit(event, "later face");
    cr_assert(stock_files_hold("later face"));
    cr_assert(succeeds(JOB_DELETE, erase, &(DeleteRequest){.id = event.id}));
    cr_expect_not(stock_files_hold("early face") || stock_files_hold("later face"));
    cr_expect(stock_files_hold("other face"));
}

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

Test(store, keeps_within_its_size_unasked)
{
    store_configure(store, FOLDER, (StoreLimits){.keep_days = 14, .max_megabytes = 1});
    for (int number = 1; number <= 30; number++)
        commit(stock_event(number), number == 1 ? "first face" : "other face");
    POLL_UNTIL(size_of(DATABASE_FILE) + size_of(DATABASE_FILE "-wal") < 1000000);
    POLL_UNTIL(!stock_files_hold("first face"));
    cr_expect(g_str_has_prefix(ids_by(JOB_WRITE), "30 29 28 "));
}

static bool hang(Database *database G_GNUC_UNUSED, void *gate)
{
    uv_barrier_wait(gate);
    uv_barrier_wait(gate);
    return false;
}

Test(store, a_hung_writer_holds_up_neither_the_loop_nor_the_reader)
{
    commit(stock_event(1), "face");
    ids_by(JOB_READ); /* so the log has been emptied */
    uv_barrier_t gate;
    uv_barrier_init(&gate, 2);
    submit(JOB_WRITE, hang, &gate);
    uv_barrier_wait(&gate);

    CommitSeq seq = put(stock_event(2), "face");
    const char *ids = NULL;
    submit(JOB_READ, list, &ids);
    POLL_UNTIL(unfinished == 1);
    cr_expect_str_eq(ids, "1 ");
    cr_expect_not(store_is_settled(store, seq, 0));
    for (int i = 0; i <= MAX_WAITING_JOBS; i++)
        cr_expect_eq(submit(JOB_WRITE, list, &ids), i < MAX_WAITING_JOBS);

    uv_barrier_wait(&gate);
    cr_expect(store_is_settled(store, seq, g_get_monotonic_time() + G_TIME_SPAN_MINUTE));
    POLL_UNTIL(!unfinished);
    cr_expect_str_eq(ids_by(JOB_READ), "2 1 ");
    uv_barrier_destroy(&gate);
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    setrlimit(RLIMIT_FSIZE, &limit);
}

/* There is room to delete a little, but not for the picture that waits. */
Test(store, a_deletion_that_may_have_missed_what_waits_says_so)
{
    Event *large = stock_pictured(stock_event(1), "a face in a crowd", 1000000);
    ids_by(JOB_READ);
    limit_files(500000);
    store_put_event(store, &(EventMessage){EVENT_END, large, large});
    event_release(large);
    bool succeeded = succeeds(JOB_DELETE, erase, &(DeleteRequest){.filter = FILTER_EVERYTHING});
    limit_files(RLIM_INFINITY);
    cr_expect_not(succeeded);
    cr_expect_str_eq(ids_by(JOB_WRITE), "1 ");
    POLL_UNTIL(!store_error(store));
}

/* Of the index, which neither opening nor an idle writer reads. */
static bool find_page(Database *database, void *page)
{
    *(int64_t *)page = database_integer(
        database, "SELECT rootpage FROM sqlite_schema WHERE name = 'listings'", "");
    return false;
}

Test(store, damage_that_a_search_finds_sets_the_file_aside)
{
    static const char GARBAGE[] = "garbage";
    int64_t page = 0;
    commit(stock_event(1), "face");
    succeeds(JOB_READ, find_page, &page);
    stop();
    int file = open(DATABASE_FILE, O_WRONLY);
    cr_assert_gt(pwrite(file, GARBAGE, sizeof GARBAGE, (page - 1) * PAGE_BYTES), 0);
    close(file);
    off_t size = size_of(DATABASE_FILE);

    start(ROOMY);
    cr_expect_not(succeeds(JOB_READ, list, &(const char *){NULL}));
    expect_message(failure, "malformed");
    commit(stock_event(2), "face");
    cr_expect_str_eq(ids_by(JOB_READ), "2 ");
    glob_t found;
    cr_assert_eq(glob(FOLDER "/corrupt-*/events.db", 0, NULL, &found), 0);
    cr_expect(found.gl_pathc == 1 && size_of(found.gl_pathv[0]) == size);
    globfree(&found);
}

Test(store, goes_on_in_another_folder)
{
    commit(stock_event(1), "face");
    put(stock_event(2), "waiting");
    store_configure(store, "elsewhere", ROOMY);
    cr_expect_str_empty(ids_by(JOB_READ));
    store_configure(store, FOLDER, ROOMY);
    cr_expect_str_eq(ids_by(JOB_READ), "2 1 ");
}
