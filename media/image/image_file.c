/* The half of image.h that reads files and bytes. */
#include <errno.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <gio/gio.h>
#include <inttypes.h>
#include <string.h>
#include <turbojpeg.h>
#include <unistd.h>

#include "media/image/exif.h"
#include "media/image/image.h"

enum {
    HEADER_CHUNK = 1024, /* bytes read at a time in search of the header's end */
    FIRST_SIDEWAYS = 5,  /* EXIF orientations from this one on swap the sides */
    JPEG_SCALE_DOWN = 8, /* the most that libjpeg offers, which leaves it little to do */
};

static bool check_header(const char *path, Error *error)
{
    int width;
    int height;
    if (access(path, R_OK) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (!gdk_pixbuf_get_file_info(path, &width, &height))
        return error_set(error, "%s: damaged, or not in a known picture format such as JPEG or PNG",
                         path);
    if (width > FRAME_MAX_SIDE || height > FRAME_MAX_SIDE)
        return error_set(error, "%s: %dx%d is too large; a side may be at most %d pixels", path,
                         width, height, FRAME_MAX_SIDE);
    return true;
}

/* What the header claims, and what it may. */
typedef struct {
    int width, height;
    int64_t max_pixels;
} ImageHeader;

static bool is_too_large(const ImageHeader *header)
{
    return MAX(header->width, header->height) > FRAME_MAX_SIDE ||
           (int64_t)header->width * header->height > header->max_pixels;
}

/* A loader that is asked for an empty image gives up before it allocates one. */
static void on_size_known(GdkPixbufLoader *loader, int width, int height, void *data)
{
    ImageHeader *header = data;
    header->width = width;
    header->height = height;
    if (is_too_large(header))
        gdk_pixbuf_loader_set_size(loader, 0, 0);
}

/* The gdk-pixbuf name of a format that is fit for untrusted input, or NULL. */
static const char *safe_format(GBytes *bytes)
{
    static const struct {
        const char *name, *magic;
    } FORMATS[] = {{"jpeg", "\xFF\xD8\xFF"}, {"png", "\x89PNG"}, {"bmp", "BM"}};
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        size_t length = strlen(FORMATS[i].magic);
        if (size > length && memcmp(data, FORMATS[i].magic, length) == 0)
            return FORMATS[i].name;
    }
    return NULL;
}

/* Some cameras leave out the end mark of a whole image, and phones put more after it, so without
 * one libjpeg has to decide. */
static bool jpeg_is_cut_short(const char *data, size_t size, const ImageHeader *header)
{
    static const char END[2] = "\xFF\xD9";
    if (memcmp(data + size - sizeof END, END, sizeof END) == 0)
        return false;

    g_autoptr(GString) ended = g_string_new_len(data, (gssize)size);
    g_string_append_len(ended, END, sizeof END);
    int width = (header->width + JPEG_SCALE_DOWN - 1) / JPEG_SCALE_DOWN;
    int height = (header->height + JPEG_SCALE_DOWN - 1) / JPEG_SCALE_DOWN;
    g_autofree uint8_t *luma = g_malloc_n(width, height);
    tjhandle reader = tjInitDecompress();
    bool cut = tjDecompress2(reader, (uint8_t *)ended->str, ended->len, luma, width, 0, height,
                             TJPF_GRAY, TJFLAG_STOPONWARNING) != 0 &&
               tjGetErrorCode(reader) == TJERR_WARNING;
    tjDestroy(reader);
    return cut;
}

/* Its header has the length of the rest. */
static bool webp_is_cut_short(const char *data, size_t size)
{
    struct {
        char magic[4];
        uint32_t length;
        char format[4];
    } header = {0};
    memcpy(&header, data, MIN(size, sizeof header));
    return memcmp(header.format, "WEBP", sizeof header.format) == 0 &&
           GUINT32_FROM_LE(header.length) > size - sizeof header.magic - sizeof header.length;
}

/* gdk-pixbuf fills in what these three formats lack, and says nothing. */
static bool is_cut_short(GBytes *bytes, const ImageHeader *header)
{
    static const char PNG_END[8] = "\0\0\0\0IEND";
    const char *format = safe_format(bytes);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (!g_strcmp0(format, "png"))
        return !memmem(data, size, PNG_END, sizeof PNG_END);
    return !g_strcmp0(format, "jpeg") ? jpeg_is_cut_short(data, size, header)
                                      : webp_is_cut_short(data, size);
}

/* Sets the option as gdk-pixbuf itself does for JPEG and TIFF. */
static void tag_orientation(GdkPixbuf *stored, GBytes *file)
{
    int orientation = exif_orientation(file);
    if (orientation)
        gdk_pixbuf_set_option(stored, "orientation", (char[]){(char)('0' + orientation), '\0'});
}

/* NULL when out of memory. */
static Image *convert_upright(GdkPixbuf *stored)
{
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    if (!upright)
        return NULL;
    Plane rgb = {gdk_pixbuf_read_pixels(upright), gdk_pixbuf_get_rowstride(upright),
                 gdk_pixbuf_get_width(upright), gdk_pixbuf_get_height(upright)};
    return image_from_rgb(&rgb, gdk_pixbuf_get_n_channels(upright));
}

static Image *decode(GdkPixbufLoader *loader, GBytes *bytes, int64_t max_pixels, Error *error)
{
    ImageHeader header = {.max_pixels = max_pixels};
    g_signal_connect(loader, "size-prepared", G_CALLBACK(on_size_known), &header);
    bool written = gdk_pixbuf_loader_write_bytes(loader, bytes, NULL);
    bool whole = gdk_pixbuf_loader_close(loader, NULL) && written;
    GdkPixbuf *stored = gdk_pixbuf_loader_get_pixbuf(loader);
    if (is_too_large(&header)) {
        error_set(error,
                  "%dx%d is too large; a picture may have at most %" PRId64
                  " pixels, and %d a side",
                  header.width, header.height, max_pixels, FRAME_MAX_SIDE);
        return NULL;
    }
    if (!whole || !stored || is_cut_short(bytes, &header)) {
        error_set(error, "the picture is damaged or cut short");
        return NULL;
    }
    tag_orientation(stored, bytes);
    Image *image = convert_upright(stored);
    if (!image)
        error_no_memory(error);
    return image;
}

Image *image_decode(GBytes *bytes, int64_t max_pixels, Error *error)
{
    const char *format = safe_format(bytes);
    g_autoptr(GdkPixbufLoader) loader =
        format ? gdk_pixbuf_loader_new_with_type(format, NULL) : NULL;
    if (!loader) {
        error_set(error, "not a JPEG, PNG or BMP picture");
        return NULL;
    }
    return decode(loader, bytes, max_pixels, error);
}

/* Mapped, so that only what is looked at is read. */
static GBytes *open_file(const char *path, Error *error)
{
    if (!check_header(path, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &cause);
    if (!file)
        error_set(error, "%s", cause->message);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

Image *image_load(const char *path, Error *error)
{
    g_autoptr(GBytes) bytes = open_file(path, error);
    if (!bytes)
        return NULL;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    Image *image = decode(loader, bytes, (int64_t)FRAME_MAX_SIDE * FRAME_MAX_SIDE, error);
    if (!image)
        error_prefix(error, "%s", path);
    return image;
}

/* Feeds the loader until it has made its empty image, which carries the EXIF tag. */
static GdkPixbuf *read_header(GdkPixbufLoader *loader, GBytes *file)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    for (size_t at = 0; at < size && !gdk_pixbuf_loader_get_pixbuf(loader); at += HEADER_CHUNK) {
        if (!gdk_pixbuf_loader_write(loader, data + at, MIN(size - at, HEADER_CHUNK), NULL))
            break;
    }
    gdk_pixbuf_loader_close(loader, NULL); /* objects to the missing rest */
    return gdk_pixbuf_loader_get_pixbuf(loader);
}

bool image_size(const char *path, int *width, int *height, Error *error)
{
    g_autoptr(GBytes) file = open_file(path, error);
    if (!file)
        return false;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    GdkPixbuf *stored = read_header(loader, file);
    if (!stored)
        return error_set(error, "%s: the picture is damaged", path);
    tag_orientation(stored, file);
    const char *orientation = gdk_pixbuf_get_option(stored, "orientation");
    bool sideways = orientation && g_ascii_strtoll(orientation, NULL, 10) >= FIRST_SIDEWAYS;
    *(sideways ? height : width) = gdk_pixbuf_get_width(stored);
    *(sideways ? width : height) = gdk_pixbuf_get_height(stored);
    return true;
}

bool image_is_named(const char *path)
{
    g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);
    return g_str_has_prefix(type, "image/");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **image_list(const char *folder, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &cause);
    if (!entries) {
        error_set(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && image_is_named(name) && !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (paths->len == 0) {
        error_set(error, "%s: there are no pictures in this folder", folder);
        return NULL;
    }
    g_ptr_array_sort(paths, compare_paths);
    return (char **)g_ptr_array_steal(paths, NULL);
}
