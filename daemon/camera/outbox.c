#include "daemon/camera/outbox.h"

_Static_assert((OUTBOX_SLOTS & (OUTBOX_SLOTS - 1)) == 0, "slots must stay put when counts wrap");

unsigned outbox_backlog(Outbox *outbox)
{
    return atomic_load(&outbox->written) - atomic_load(&outbox->read);
}

FrameResult *outbox_reserve(Outbox *outbox)
{
    if (outbox_backlog(outbox) == OUTBOX_SLOTS)
        return NULL;
    return &outbox->slots[atomic_load(&outbox->written) % OUTBOX_SLOTS];
}

void outbox_send(Outbox *outbox)
{
    atomic_fetch_add(&outbox->written, 1);
}

const FrameResult *outbox_peek(Outbox *outbox)
{
    unsigned read = atomic_load(&outbox->read);
    if (read == atomic_load(&outbox->written))
        return NULL;
    return &outbox->slots[read % OUTBOX_SLOTS];
}

void outbox_release(Outbox *outbox)
{
    atomic_fetch_add(&outbox->read, 1);
}
