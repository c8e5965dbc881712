#include "media/video/packet_ring.h"

#include <criterion/criterion.h>

static PacketRing *ring;
static StampOffset *connection;

static void set_up(void)
{
    ring = packet_ring_new();
    connection = g_atomic_rc_box_new0(StampOffset);
    connection->offset = g_get_monotonic_time();
}

static void tear_down(void)
{
    packet_ring_release(ring);
    g_atomic_rc_box_release(connection);
}

TestSuite(packet_ring, .init = set_up, .fini = tear_down);

/* One a second, with a key frame every ten. The seconds count from now. */
static void add(int from, int until, int size)
{
    for (int64_t second = from; second < until; second++)
        packet_ring_add(ring, packet_new(&(PacketFormat){0}, connection, second * G_USEC_PER_SEC,
                                         second % 10 == 0, size));
}

static guint count_held(void)
{
    g_autoptr(GPtrArray) packets = packet_ring_read(ring, 0);
    packet_ring_end_reading(ring);
    cr_assert(packets->len == 0 || ((const Packet *)packets->pdata[0])->key);
    return packets->len;
}

Test(packet_ring, drops_old_groups_unless_they_are_unread)
{
    add(-1003, -970, 1);
    cr_expect_eq(count_held(), 10);
    g_ptr_array_unref(packet_ring_read(ring, 0));
    add(-970, -940, 1);
    cr_expect_eq(count_held(), 30);
}

Test(packet_ring, seeks_the_key_frame_that_a_time_depends_on)
{
    add(1000, 1030, 1);
    cr_expect_eq(packet_ring_seek(ring, connection->offset + 1015 * G_TIME_SPAN_SECOND), 10);
    cr_expect_eq(packet_ring_seek(ring, connection->offset), 0);
    cr_expect_eq(packet_ring_seek(ring, INT64_MAX), 30);
}

Test(packet_ring, is_bounded_even_for_a_reader_that_is_stuck)
{
    g_ptr_array_unref(packet_ring_read(ring, 0));
    add(1000, 1050, PACKET_RING_MAX_BYTES / 25);
    cr_expect_eq(count_held(), 20);
    add(1050, 1060, PACKET_RING_MAX_BYTES / 5);
    cr_expect_eq(count_held(), 0);
}

Test(packet_ring, holds_nothing_while_it_is_off)
{
    add(1000, 1005, 1);
    packet_ring_switch(ring, false);
    add(1005, 1015, 1);
    cr_expect_eq(count_held(), 0);
}
