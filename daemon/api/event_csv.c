#include "daemon/api/event_csv.h"

#include "daemon/api/request_util.h"
#include "daemon/api/store_query.h"

enum { ROWS_PER_PAGE = 1000 };

/* It lasts while it has a stream or is being read. */
typedef struct {
    Store *store;
    Stream *stream; /* NULL once that has closed */
    bool reading;

    /* The reader's, while it is being read. */
    Filter filter;
    GString *page;
    bool more;
} Spreadsheet;

static void add_row(void *page, const Event *event, bool has_snapshot)
{
    event_to_csv(event, has_snapshot, page);
}

static bool read_page(Database *database, void *data)
{
    Spreadsheet *sheet = data;
    sheet->more = search_events(database, &sheet->filter, ROWS_PER_PAGE, add_row, sheet->page);
    return false;
}

static void free_if_unused(Spreadsheet *sheet)
{
    if (sheet->stream || sheet->reading)
        return;
    filter_clear(&sheet->filter);
    g_string_free(sheet->page, true);
    g_free(sheet);
}

static void send_page(void *data, const Error *failure)
{
    Spreadsheet *sheet = data;
    sheet->reading = false;
    if (sheet->stream && failure) {
        stream_abort(sheet->stream);
    } else if (sheet->stream) {
        stream_send(sheet->stream, g_bytes_new(sheet->page->str, sheet->page->len));
        g_string_truncate(sheet->page, 0);
        if (!sheet->more)
            stream_end(sheet->stream);
    }
    free_if_unused(sheet);
}

static void ask_for_page(Spreadsheet *sheet)
{
    sheet->reading = store_submit(
        sheet->store, (StoreJob){JOB_READ, read_page, send_page, sheet, .follows = sheet->stream});
}

static void on_drained(void *data)
{
    Spreadsheet *sheet = data;
    if (!sheet->reading)
        ask_for_page(sheet);
}

static void on_closed(void *data)
{
    Spreadsheet *sheet = data;
    sheet->stream = NULL;
    free_if_unused(sheet);
}

Reply spreadsheet_get(const Request *request)
{
    Filter filter;
    Error error;
    if (!parameter_filter(request, &filter, &error))
        return bad_request(&error);
    Spreadsheet *sheet = g_new(Spreadsheet, 1);
    *sheet =
        (Spreadsheet){store_of(request), .filter = filter, .page = g_string_new(EVENT_CSV_HEADER)};
    ask_for_page(sheet);
    if (!sheet->reading) {
        free_if_unused(sheet);
        return store_is_busy();
    }
    sheet->stream = stream_new(request, (Producer){on_drained, on_closed, sheet});
    Reply reply = reply_stream(sheet->stream, "text/csv; charset=utf-8");
    return sheet->stream ? reply_with_header(reply, MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                                             "attachment; filename=\"events.csv\"")
                         : reply;
}
