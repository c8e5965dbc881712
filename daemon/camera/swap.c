#include "daemon/camera/swap.h"

#include <stdlib.h>

static void edition_free(Edition *edition)
{
    if (!edition)
        return;
    knowledge_release(&edition->knowledge);
    corrections_release(edition->corrections);
    free(edition);
}

bool swap_publish(Swap *swap, const Knowledge *knowledge, Corrections *corrections, int version)
{
    Edition *edition = malloc(sizeof *edition);
    if (!edition)
        return false;
    *edition = (Edition){knowledge_keep(knowledge), corrections_keep(corrections), version};
    edition_free(atomic_exchange(&swap->retired, NULL));
    edition_free(atomic_exchange(&swap->published, edition));
    return true;
}

const Edition *swap_newest(Swap *swap)
{
    Edition *fresh = atomic_exchange(&swap->published, NULL);
    if (fresh) {
        /* The slot is empty, unless this side was stalled here for the length of a whole update. */
        edition_free(atomic_exchange(&swap->retired, swap->live));
        swap->live = fresh;
    }
    return swap->live;
}

void swap_clear(Swap *swap)
{
    edition_free(swap->retired);
    edition_free(swap->published);
    edition_free(swap->live);
}
