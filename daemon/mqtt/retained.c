#include "daemon/mqtt/retained.h"

void board_init(Board *board)
{
    *board = (Board){json_object(), json_object()};
}

void board_clear(Board *board)
{
    json_decref(board->wanted);
    json_decref(board->due);
}

void board_set(Board *board, const char *topic, const char *payload)
{
    if (g_strcmp0(payload, json_string_value(json_object_get(board->wanted, topic))) == 0)
        return;
    json_auto_t *value = json_string(payload);
    json_object_set(board->wanted, topic, value);
    json_object_set(board->due, topic, value);
}

static bool board_has(const Board *board, const char *topic)
{
    return json_object_get(board->wanted, topic) != NULL;
}

void board_replace(Board *board, Board *fresh)
{
    const char *topic;
    json_t *payload;
    json_object_foreach(board->wanted, topic, payload)
    {
        if (!board_has(fresh, topic))
            json_object_set_new(board->due, topic, json_string(""));
    }
    json_object_foreach(fresh->wanted, topic, payload)
    {
        if (!json_equal(payload, json_object_get(board->wanted, topic)))
            json_object_set(board->due, topic, payload);
    }
    json_decref(board->wanted);
    json_decref(fresh->due);
    board->wanted = fresh->wanted;
}

void board_sweep(Board *board, const char *topic)
{
    if (!board_has(board, topic))
        json_object_set_new(board->due, topic, json_string(""));
}

void board_repeat(Board *board)
{
    json_object_update(board->due, board->wanted);
}

void board_publish(Board *board, Link *link)
{
    for (void *next; link_has_room(link) && (next = json_object_iter(board->due));) {
        const char *topic = json_object_iter_key(next);
        const json_t *payload = json_object_iter_value(next);
        link_publish(link, topic, json_string_value(payload), json_string_length(payload),
                     DELIVERY_RETAINED);
        json_object_del(board->due, topic);
    }
}
