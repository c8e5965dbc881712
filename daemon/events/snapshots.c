#include "daemon/events/snapshots.h"

#include "media/image/jpeg.h"

void snapshots_encode(Snapshots *snapshots, const FrameResult *result)
{
    const Frame *frame = frame_ref_frame(result->frame_ref);
    snapshots->picture = frame_to_jpeg(frame, 0);
    for (int i = 0; snapshots->picture && i < result->count; i++) {
        if (snapshots->wanted[i])
            snapshots->thumbnails[i] = frame_to_thumbnail(frame, result->detections[i].box);
    }
}

void snapshots_clear(Snapshots *snapshots)
{
    for (int i = 0; snapshots->picture && i < MAX_DETECTIONS; i++)
        g_bytes_unref(snapshots->thumbnails[i]);
    g_bytes_unref(snapshots->picture);
    *snapshots = (Snapshots){0};
}
