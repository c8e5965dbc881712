#include "daemon/api/event_csv.h"

#include "daemon/api/request_util.h"

enum { ROWS_PER_PAGE = 1000 };

/* It lasts while it has a stream or is being read. */
typedef struct {
    Store *store;
    HttpStream *stream; /* NULL once that has closed */
    bool reading;

    /* The reader's, while it is being read. */
    QueryFilter filter;
    GString *page;
    bool more;
} CsvDownload;

static void add_row(void *page, const Event *event, bool has_snapshot)
{
    event_to_csv(event, has_snapshot, page);
}

static bool read_page(Database *database, void *data)
{
    CsvDownload *download = data;
    download->more =
        query_events(database, &download->filter, ROWS_PER_PAGE, add_row, download->page);
    return false;
}

static void free_if_unused(CsvDownload *download)
{
    if (download->stream || download->reading)
        return;
    query_filter_clear(&download->filter);
    g_string_free(download->page, true);
    g_free(download);
}

static void send_page(void *data, const Error *error)
{
    CsvDownload *download = data;
    download->reading = false;
    if (download->stream && error) {
        stream_abort(download->stream);
    } else if (download->stream) {
        stream_send(download->stream, g_bytes_new(download->page->str, download->page->len));
        g_string_truncate(download->page, 0);
        if (!download->more)
            stream_end(download->stream);
    }
    free_if_unused(download);
}

static void ask_for_page(CsvDownload *download)
{
    download->reading =
        store_submit(download->store, (StoreJob){JOB_READ, read_page, send_page, download,
                                                 .follows = download->stream});
}

static void on_drained(void *data)
{
    CsvDownload *download = data;
    if (!download->reading)
        ask_for_page(download);
}

static void on_closed(void *data)
{
    CsvDownload *download = data;
    download->stream = NULL;
    free_if_unused(download);
}

Reply get_events_csv(const Request *request)
{
    QueryFilter filter;
    Error error;
    if (!request_filter(request, &filter, &error))
        return bad_request(&error);
    CsvDownload *download = g_new(CsvDownload, 1);
    *download = (CsvDownload){request_store(request), .filter = filter,
                              .page = g_string_new(EVENT_CSV_HEADER)};
    ask_for_page(download);
    if (!download->reading) {
        free_if_unused(download);
        return store_is_busy();
    }
    download->stream = stream_new(request, (Producer){on_drained, on_closed, download});
    Reply reply = reply_stream(download->stream, "text/csv; charset=utf-8");
    return download->stream ? reply_with_header(reply, MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                                                "attachment; filename=\"events.csv\"")
                            : reply;
}
