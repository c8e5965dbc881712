#include "daemon/util/dir_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

struct DirLock {
    int folder; /* locked; -1 if it cannot be opened */
};

static bool is_same_file(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

DirLock *dir_lock_take(const Config *config, const DirLock *held, Error *error)
{
    files_make_folder(config->storage);
    DirLock *lock = g_new(DirLock, 1);
    lock->folder = open(config->storage, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock->folder < 0)
        return lock;
    /* A lock bars even its own process, but for duplicates of the descriptor that took it. */
    if (held && is_same_file(held->folder, lock->folder))
        dup3(held->folder, lock->folder, O_CLOEXEC);
    if (flock(lock->folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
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
    g_free(lock);
}
