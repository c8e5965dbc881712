#include "daemon/store/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/storage.h"

struct Lease {
    int folder; /* locked; -1 if it cannot be opened */
};

static bool is_same_file(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

Lease *lease_take(const Config *config, const Lease *held, Error *error)
{
    storage_make_folder(config->storage);
    Lease *lease = g_new(Lease, 1);
    lease->folder = open(config->storage, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lease->folder < 0)
        return lease;
    /* A lock bars even its own process, but for duplicates of the descriptor that took it. */
    if (held && is_same_file(held->folder, lease->folder))
        dup3(held->folder, lease->folder, O_CLOEXEC);
    if (flock(lease->folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return lease;
    lease_free(lease);
    error_set(error, "another egret is using %s; stop it, or choose another dir under [storage]",
              config->storage);
    config_blame(config, "storage", "dir", error);
    return NULL;
}

void lease_free(Lease *lease)
{
    if (lease && lease->folder >= 0)
        close(lease->folder);
    g_free(lease);
}
