#include "daemon/alerts/tray.h"

typedef struct {
    char event_id[EVENT_ID_SIZE];
    EventChange change;
    char *text;
    bool sent; /* at some time, so it may have arrived */
    bool last; /* a start whose event has ended without a letter */
} Letter;

struct Tray {
    GPtrArray *letters;
    guint under_way;     /* the first so many */
    GHashTable *dropped; /* the ids of open events whose starts were dropped */
};

static void free_letter(void *data)
{
    Letter *letter = data;
    free(letter->text);
    g_free(letter);
}

Tray *tray_new(void)
{
    Tray *tray = g_new0(Tray, 1);
    tray->letters = g_ptr_array_new_with_free_func(free_letter);
    tray->dropped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tray;
}

void tray_free(Tray *tray)
{
    g_hash_table_unref(tray->dropped);
    g_ptr_array_unref(tray->letters);
    g_free(tray);
}

/* The index of the oldest such letter, of this event or else of any; -1 if there is none. */
static int find_unsent(const Tray *tray, EventChange change, const char *event_id)
{
    for (guint i = 0; i < tray->letters->len; i++) {
        const Letter *letter = tray->letters->pdata[i];
        if (!letter->sent && letter->change == change &&
            (!event_id || g_str_equal(letter->event_id, event_id)))
            return (int)i;
    }
    return -1;
}

/* No update of it may be waiting. */
static void drop_event(Tray *tray, int start)
{
    const Letter *letter = tray->letters->pdata[start];
    int end = find_unsent(tray, EVENT_END, letter->event_id);
    if (end > start)
        g_ptr_array_remove_index(tray->letters, (guint)end);
    else if (!letter->last)
        g_hash_table_add(tray->dropped, g_strdup(letter->event_id));
    g_ptr_array_remove_index(tray->letters, (guint)start);
}

static void make_room(Tray *tray)
{
    int update = find_unsent(tray, EVENT_UPDATE, NULL);
    int start = find_unsent(tray, EVENT_NEW, NULL);
    if (update >= 0)
        g_ptr_array_remove_index(tray->letters, (guint)update);
    else if (start >= 0)
        drop_event(tray, start);
}

void tray_add(Tray *tray, const char *event_id, EventChange change, json_t *body)
{
    json_auto_t *json = body;
    if (g_hash_table_contains(tray->dropped, event_id)) {
        if (change == EVENT_END)
            g_hash_table_remove(tray->dropped, event_id);
        return;
    }
    char *text = json ? json_dumps(json, WIRE_FORMAT) : NULL;
    if (!text) {
        int start = change == EVENT_END ? find_unsent(tray, EVENT_NEW, event_id) : -1;
        if (start >= 0)
            ((Letter *)tray->letters->pdata[start])->last = true;
        return;
    }
    Letter *letter = g_new(Letter, 1);
    *letter = (Letter){.change = change, .text = text};
    g_strlcpy(letter->event_id, event_id, sizeof letter->event_id);
    g_ptr_array_add(tray->letters, letter);
    if (tray->letters->len > TRAY_LIMIT)
        make_room(tray);
}

const char *tray_take(Tray *tray)
{
    if (tray->under_way == tray->letters->len)
        return NULL;
    Letter *letter = tray->letters->pdata[tray->under_way++];
    letter->sent = true;
    return letter->text;
}

void tray_settle(Tray *tray)
{
    g_ptr_array_remove_index(tray->letters, 0);
    tray->under_way--;
}

void tray_rewind(Tray *tray)
{
    tray->under_way = 0;
}

json_t *tray_owed_ends(const Tray *tray)
{
    json_t *ends = json_object();
    for (guint i = 0; i < tray->letters->len; i++) {
        const Letter *letter = tray->letters->pdata[i];
        if (letter->change == EVENT_END && find_unsent(tray, EVENT_NEW, letter->event_id) < 0)
            json_object_set_new(ends, letter->event_id, json_loads(letter->text, 0, NULL));
    }
    return ends;
}
