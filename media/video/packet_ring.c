#include "media/video/packet_ring.h"

#include <pthread.h>

/* An event is announced a little after it began, and the recorder comes a little after that. */
enum { KEPT_MICROSECONDS = PRE_ROLL + 3 * G_USEC_PER_SEC };

struct PacketRing {
    pthread_mutex_t lock; /* guards the rest */
    bool on;
    GQueue groups; /* of pictures, oldest first; each a GPtrArray of Packet */
    size_t bytes;
    int64_t next_number;
    int64_t unread; /* the first that the reader lacks; INT64_MAX without one */
};

static size_t footprint(int size)
{
    return sizeof(Packet) + (size_t)size + AV_INPUT_BUFFER_PADDING_SIZE;
}

Packet *packet_new(const PacketFormat *format, StampOffset *connection, int64_t stamp, bool key,
                   int size)
{
    Packet *packet = g_atomic_rc_box_alloc(footprint(size));
    *packet = (Packet){*format, g_atomic_rc_box_acquire(connection), .stamp = stamp, .key = key,
                       .size = size};
    if (format->extradata)
        g_bytes_ref(format->extradata);
    memset(packet->data + size, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    return packet;
}

Packet *packet_keep(Packet *packet)
{
    return g_atomic_rc_box_acquire(packet);
}

static void clear_packet(void *data)
{
    Packet *packet = data;
    g_bytes_unref(packet->format.extradata);
    g_atomic_rc_box_release(packet->connection);
}

void packet_release(Packet *packet)
{
    g_atomic_rc_box_release_full(packet, clear_packet);
}

int64_t packet_time(const Packet *packet)
{
    return packet->stamp + atomic_load(&packet->connection->offset);
}

static GPtrArray *packets_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)packet_release);
}

static const Packet *last_of(const GPtrArray *group)
{
    return group->pdata[group->len - 1];
}

static void drop_oldest(PacketRing *ring)
{
    g_autoptr(GPtrArray) group = g_queue_pop_head(&ring->groups);
    for (guint i = 0; i < group->len; i++)
        ring->bytes -= footprint(((const Packet *)group->pdata[i])->size);
}

static bool must_drop_oldest(PacketRing *ring)
{
    if (ring->groups.length == 0)
        return false;
    if (!ring->on || ring->bytes > PACKET_RING_MAX_BYTES)
        return true;
    const Packet *last = last_of(ring->groups.head->data);
    return ring->groups.length > 1 && last->number < ring->unread &&
           packet_time(last) < g_get_monotonic_time() - KEPT_MICROSECONDS;
}

static void trim(PacketRing *ring)
{
    while (must_drop_oldest(ring))
        drop_oldest(ring);
}

PacketRing *packet_ring_new(void)
{
    PacketRing *ring = g_atomic_rc_box_new(PacketRing);
    *ring = (PacketRing){.on = true, .unread = INT64_MAX};
    pthread_mutex_init(&ring->lock, NULL);
    return ring;
}

PacketRing *packet_ring_keep(PacketRing *ring)
{
    return g_atomic_rc_box_acquire(ring);
}

static void clear_ring(void *data)
{
    PacketRing *ring = data;
    g_queue_clear_full(&ring->groups, (GDestroyNotify)g_ptr_array_unref);
    pthread_mutex_destroy(&ring->lock);
}

void packet_ring_release(PacketRing *ring)
{
    g_atomic_rc_box_release_full(ring, clear_ring);
}

void packet_ring_switch(PacketRing *ring, bool on)
{
    pthread_mutex_lock(&ring->lock);
    ring->on = on;
    trim(ring);
    pthread_mutex_unlock(&ring->lock);
}

bool packet_ring_is_on(PacketRing *ring)
{
    pthread_mutex_lock(&ring->lock);
    bool on = ring->on;
    pthread_mutex_unlock(&ring->lock);
    return on;
}

void packet_ring_add(PacketRing *ring, Packet *packet)
{
    pthread_mutex_lock(&ring->lock);
    if (packet->key)
        g_queue_push_tail(&ring->groups, packets_new());
    GPtrArray *group = g_queue_peek_tail(&ring->groups);
    packet->number = ring->next_number++;
    if (group && (packet->key || last_of(group)->connection == packet->connection)) {
        g_ptr_array_add(group, packet);
        ring->bytes += footprint(packet->size);
    } else {
        packet_release(packet); /* its key frame is missing */
    }
    trim(ring);
    pthread_mutex_unlock(&ring->lock);
}

int64_t packet_ring_seek(PacketRing *ring, int64_t time)
{
    pthread_mutex_lock(&ring->lock);
    const GList *link = ring->groups.head;
    while (link && packet_time(last_of(link->data)) < time)
        link = link->next;
    const GPtrArray *group = link ? link->data : NULL;
    int64_t number = group ? ((const Packet *)group->pdata[0])->number : ring->next_number;
    pthread_mutex_unlock(&ring->lock);
    return number;
}

GPtrArray *packet_ring_read(PacketRing *ring, int64_t number)
{
    GPtrArray *packets = packets_new();
    pthread_mutex_lock(&ring->lock);
    for (const GList *link = ring->groups.head; link; link = link->next) {
        const GPtrArray *group = link->data;
        for (guint i = 0; last_of(group)->number >= number && i < group->len; i++) {
            Packet *packet = group->pdata[i];
            if (packet->number >= number)
                g_ptr_array_add(packets, packet_keep(packet));
        }
    }
    ring->unread = ring->next_number;
    pthread_mutex_unlock(&ring->lock);
    return packets;
}

void packet_ring_end_reading(PacketRing *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->unread = INT64_MAX;
    pthread_mutex_unlock(&ring->lock);
}
