/* Shows ThreadSanitizer the order that GLib's reference counts give: whatever a thread did before
 * it let go of an object comes before the freeing. The linker's --wrap puts these in place. */
#include <glib.h>
#include <pthread.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

void real_release(void *box, GDestroyNotify clear) __asm__("__real_g_atomic_rc_box_release_full");
void release(void *box, GDestroyNotify clear) __asm__("__wrap_g_atomic_rc_box_release_full");
void real_unref(GBytes *bytes) __asm__("__real_g_bytes_unref");
void unref(GBytes *bytes) __asm__("__wrap_g_bytes_unref");

static _Thread_local GDestroyNotify clear_next;

static void clear_after_others(void *box)
{
    __tsan_acquire(box);
    clear_next(box);
}

void release(void *box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_next = clear;
    real_release(box, clear_after_others);
}

/* There is no hook between its count and its freeing, so those who let go take turns. */
void unref(GBytes *bytes)
{
    static pthread_mutex_t turns = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&turns);
    real_unref(bytes);
    pthread_mutex_unlock(&turns);
}
#endif
