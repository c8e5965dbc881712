/* The last seconds of a camera's video, in memory, for recording. Any thread may call these, and
 * none waits for more than the lock. Times are monotonic microseconds. */
#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    PRE_ROLL = 5 * G_USEC_PER_SEC,
    PACKET_RING_MAX_BYTES = 32 << 20, /* 25 seconds of a 4K camera */
};

typedef struct {
    enum AVCodecID codec; /* H.264, H.265, or raw 4:2:0 planes with no padding */
    GBytes *extradata;    /* may be NULL */
    int quarter_turns;
    double aspect;      /* as in Orientation */
    int width, height;  /* of raw video only */
    bool full_range;    /* likewise */
    float pixel_aspect; /* likewise */
} PacketFormat;

/* What to add to one connection's stamps to get the time. It is an estimate that improves. */
typedef struct {
    _Atomic int64_t offset;
} StampOffset;

/* One frame. It is counted, and immutable once it is in a ring. */
typedef struct {
    PacketFormat format;
    StampOffset *connection;
    int64_t number; /* in its ring */
    int64_t stamp;  /* of presentation, in microseconds */
    bool key;
    int size;
    uint8_t data[]; /* padded as libavcodec wants */
} Packet;

/* Keeps the extradata and the offset, which is a g_atomic_rc_box. The caller fills the data. */
Packet *packet_new(const PacketFormat *format, StampOffset *connection, int64_t stamp, bool key,
                   int size);
Packet *packet_keep(Packet *packet);
void packet_release(Packet *packet);

int64_t packet_time(const Packet *packet);

/* Counted. It holds whole groups of pictures, so it begins with a key frame. */
typedef struct PacketRing PacketRing;

PacketRing *packet_ring_new(void);
PacketRing *packet_ring_keep(PacketRing *ring);
void packet_ring_release(PacketRing *ring);

/* It begins switched on. Switched off, it holds nothing. */
void packet_ring_switch(PacketRing *ring, bool on);
bool packet_ring_is_on(PacketRing *ring);

/* Takes the packet over. */
void packet_ring_add(PacketRing *ring, Packet *packet);

/* The number of the key frame that video from this time on depends on. */
int64_t packet_ring_seek(PacketRing *ring, int64_t time);

/* The packets from this number on. Those that follow stay until they have been read, as far as
 * PACKET_RING_MAX_BYTES allows, or until packet_ring_end_reading. There is one reader. */
GPtrArray *packet_ring_read(PacketRing *ring, int64_t number);
void packet_ring_end_reading(PacketRing *ring);
