#include "daemon/util/dir_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

/* Each is locked, or -1 if it cannot be opened. The folder can be locked on a full disk too, but
 * NFS tells other machines only of the locks on files. */
struct DirLock {
    int folder;
    int file;
};

static bool is_same_file(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* False only if another process has it. `held` is this one's earlier lock, or -1. */
static bool claim(int descriptor, int held)
{
    /* A lock bars even its own process, but for duplicates of the descriptor that took it. */
    if (is_same_file(held, descriptor))
        dup3(held, descriptor, O_CLOEXEC);
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

DirLock *dir_lock_take(const Config *config, const DirLock *held, Error *error)
{
    files_make_folder(config->storage);
    DirLock *lock = g_new(DirLock, 1);
    lock->folder = open(config->storage, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    lock->file = openat(lock->folder, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (claim(lock->folder, held ? held->folder : -1) && claim(lock->file, held ? held->file : -1))
        return lock;
    dir_lock_free(lock);
    error_set(error, "another egret is using %s; stop it, or choose another dir under [storage]",
              config->storage);
    config_locate_error(config, "storage", "dir", error);
    return NULL;
}

void dir_lock_free(DirLock *lock)
{
    if (lock && lock->folder >= 0)
        close(lock->folder);
    if (lock && lock->file >= 0)
        close(lock->file);
    g_free(lock);
}
