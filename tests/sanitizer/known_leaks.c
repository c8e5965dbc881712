/* Linked into every program that is built with AddressSanitizer, to excuse libraries' leaks.
 * Suppressions can tell GLib's from egret's only with the slow unwinder, which doubles a run's
 * cost.
 */
#include <gst/gst.h>
#include <sanitizer/lsan_interface.h>

/* GLib abandons its table of quarks, on purpose, each time that GStreamer's plugins outgrow it. So
 * the leak checker looks away while those tables are allocated: as the libraries start, and as
 * GStreamer reads its list of plugins. */
static void (*before_libraries)(void)
    __attribute__((section(".preinit_array"), used)) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void)
{
    __lsan_enable();
}

/* The linker's --wrap gives these their names. */
gboolean real_init(int *argc, char ***argv, GError **error) __asm__("__real_gst_init_check");
gboolean wrapped_init(int *argc, char ***argv, GError **error) __asm__("__wrap_gst_init_check");

gboolean wrapped_init(int *argc, char ***argv, GError **error)
{
    __lsan_disable();
    gboolean started = real_init(argc, argv, error);
    __lsan_enable();
    return started;
}

/* OpenVINO and its oneTBB lose about 900 bytes of their own for each size that they compile. */
const char *suppressions(void) __asm__("__lsan_default_suppressions");

const char *suppressions(void)
{
    return "leak:libopenvino.so\nleak:libtbb.so\n";
}
