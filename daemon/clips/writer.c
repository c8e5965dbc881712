#include "daemon/clips/writer.h"

#include "daemon/clips/layout.h"

static void clear_order(void *data)
{
    ClipOrder *order = data;
    g_free(order->id);
    g_clear_pointer(&order->ring, packet_ring_release);
}

GArray *clip_orders_new(void)
{
    GArray *orders = g_array_new(false, false, sizeof(ClipOrder));
    g_array_set_clear_func(orders, clear_order);
    return orders;
}

void clip_writer_clear(ClipWriter *writer)
{
    g_clear_pointer(&writer->recorders, g_hash_table_unref);
    g_clear_pointer(&writer->catalogue, catalogue_free);
}

static void follow_storage(ClipWriter *writer, const char *storage)
{
    g_autofree char *root = layout_root(storage);
    if (writer->catalogue && g_str_equal(writer->catalogue->root, root))
        return;
    clip_writer_clear(writer);
    writer->catalogue = catalogue_open(storage);
    writer->recorders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)recorder_free);
}

static bool begin_clip(ClipWriter *writer, const ClipOrder *order, Error *error)
{
    Recorder *recorder = g_hash_table_lookup(writer->recorders, order->ring);
    if (!recorder || recorder_is_done(recorder)) {
        recorder = recorder_new(writer->catalogue, order->ring, order->time);
        g_hash_table_insert(writer->recorders, order->ring, recorder);
    }
    return recorder_begin(recorder, order->id, order->time, error);
}

static bool obey(ClipWriter *writer, const ClipOrder *order, Error *error)
{
    if (order->kind == CLIP_BEGIN)
        return begin_clip(writer, order, error);
    if (order->kind == CLIP_SET_AGE) {
        catalogue_set_age(writer->catalogue, order->id, order->time);
        return true;
    }
    g_autoptr(GList) recorders = g_hash_table_get_values(writer->recorders);
    for (const GList *link = recorders; link; link = link->next) {
        if (order->kind == CLIP_END)
            recorder_end(link->data, order->id, order->time);
        else
            recorder_abandon(link->data, order->id);
    }
    if (order->kind == CLIP_DELETE)
        catalogue_delete(writer->catalogue, order->id);
    return true;
}

static gboolean is_done(void *ring G_GNUC_UNUSED, void *recorder, void *data G_GNUC_UNUSED)
{
    return recorder_is_done(recorder);
}

static gboolean is_writing(void *ring G_GNUC_UNUSED, void *recorder, void *data G_GNUC_UNUSED)
{
    return recorder_is_writing(recorder);
}

static bool record(ClipWriter *writer, const ClipsConfig *config, Error *error)
{
    g_autoptr(GList) recorders = g_hash_table_get_values(writer->recorders);
    int encoders = 0;
    for (const GList *link = recorders; link; link = link->next)
        encoders += recorder_is_encoding(link->data);
    bool has_room = catalogue_enforce(writer->catalogue, config, error), written = has_room;
    for (const GList *link = recorders; link; link = link->next) {
        if (has_room)
            written &= recorder_write(link->data, config->cpu_budget / MAX(encoders, 1), error);
        else
            recorder_skip(link->data);
    }
    g_hash_table_foreach_remove(writer->recorders, is_done, NULL);
    return written;
}

static GPtrArray *list_ids(const Catalogue *catalogue)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) keys = g_hash_table_get_keys(catalogue->clips);
    for (const GList *link = keys; link; link = link->next)
        g_ptr_array_add(ids, g_strdup(link->data));
    return ids;
}

void clip_writer_take_turn(ClipWriter *writer, WriterTurn *turn)
{
    follow_storage(writer, turn->storage);
    for (guint i = 0; i < turn->orders->len; i++)
        obey(writer, &g_array_index(turn->orders, ClipOrder, i), &turn->error);
    Error error;
    if (g_hash_table_size(writer->recorders) > 0 && !record(writer, &turn->config, &error))
        turn->error = error;
    turn->wrote = g_hash_table_find(writer->recorders, is_writing, NULL) != NULL;
    catalogue_enforce(writer->catalogue, &turn->config, &error);
    turn->recording = g_hash_table_size(writer->recorders) > 0;
    if (turn->lists)
        turn->ids = list_ids(writer->catalogue);
}
