#include "daemon/ingest/picture.h"

#include <errno.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <gio/gio.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Picture {
    Frame frame;
    uint8_t samples[]; /* the three planes */
};

/* Weights of red, green and blue in JPEG's YCbCr, in units of 2^-WEIGHT_BITS. */
typedef struct {
    int red, green, blue;
} Weights;

enum { WEIGHT_BITS = 16, NEUTRAL_CHROMA = 128 };

enum {
    HEADER_CHUNK = 1024, /* bytes read at a time in search of the header's end */
    FIRST_SIDEWAYS = 5,  /* EXIF orientations from this one on swap the sides */
};

static const Weights LUMA = {19595, 38470, 7471};
static const Weights BLUENESS = {-11059, -21709, 32768};
static const Weights REDNESS = {32768, -27439, -5329};

static int weigh(Weights weights, int red, int green, int blue)
{
    return weights.red * red + weights.green * green + weights.blue * blue;
}

static void convert_luma_row(const uint8_t *rgb, int step, int width, uint8_t *luma)
{
    const int half = 1 << (WEIGHT_BITS - 1);
    for (int x = 0; x < width; x++, rgb += step)
        luma[x] = (uint8_t)((weigh(LUMA, rgb[0], rgb[1], rgb[2]) + half) >> WEIGHT_BITS);
}

/* From the sums of four pixels. Rounds a half down, or pure blue and red would reach 256. */
static uint8_t chroma(Weights weights, const int sums[3])
{
    const int bits = WEIGHT_BITS + 2;
    const int offset = (NEUTRAL_CHROMA << bits) + (1 << (bits - 1)) - 1;
    return (uint8_t)((weigh(weights, sums[0], sums[1], sums[2]) + offset) >> bits);
}

static void convert_chroma_row(const uint8_t *upper, const uint8_t *lower, int step, int width,
                               uint8_t *u, uint8_t *v)
{
    for (int x = 0; x < width; x += 2) {
        int left = x * step;
        int right = MIN(x + 1, width - 1) * step;
        int sums[3];
        for (int c = 0; c < 3; c++)
            sums[c] = upper[left + c] + upper[right + c] + lower[left + c] + lower[right + c];
        u[x / 2] = chroma(BLUENESS, sums);
        v[x / 2] = chroma(REDNESS, sums);
    }
}

size_t picture_bytes(int width, int height)
{
    return (size_t)width * height + 2 * (size_t)((width + 1) / 2) * ((height + 1) / 2);
}

/* With its samples unset. NULL when out of memory. */
static Picture *picture_new(int width, int height, bool full_range)
{
    Picture *picture = malloc(sizeof *picture + picture_bytes(width, height));
    if (!picture)
        return NULL;
    int half_width = (width + 1) / 2;
    int half_height = (height + 1) / 2;
    const uint8_t *u = picture->samples + (size_t)width * height;
    const uint8_t *v = u + (size_t)half_width * half_height;
    picture->frame = (Frame){
        .y = {picture->samples, width, width, height},
        .u = {u, half_width, half_width, half_height},
        .v = {v, half_width, half_width, half_height},
        .full_range = full_range,
    };
    return picture;
}

/* NULL when out of memory. */
static Picture *convert(const GdkPixbuf *pixbuf)
{
    int width = gdk_pixbuf_get_width(pixbuf);
    int height = gdk_pixbuf_get_height(pixbuf);
    Picture *picture = picture_new(width, height, true);
    if (!picture)
        return NULL;

    uint8_t *luma = picture->samples;
    uint8_t *u = (uint8_t *)picture->frame.u.data;
    uint8_t *v = (uint8_t *)picture->frame.v.data;
    int half_width = picture->frame.u.width;
    Plane rgb = {gdk_pixbuf_read_pixels(pixbuf), gdk_pixbuf_get_rowstride(pixbuf), width, height};
    int step = gdk_pixbuf_get_n_channels(pixbuf);
    for (int y = 0; y < height; y++, luma += width)
        convert_luma_row(plane_row(&rgb, y), step, width, luma);
    for (int y = 0; y < height; y += 2, u += half_width, v += half_width)
        convert_chroma_row(plane_row(&rgb, y), plane_row(&rgb, MIN(y + 1, height - 1)), step, width,
                           u, v);
    return picture;
}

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
} Claim;

static bool is_excessive(const Claim *claim)
{
    return MAX(claim->width, claim->height) > FRAME_MAX_SIDE ||
           (int64_t)claim->width * claim->height > claim->max_pixels;
}

/* A loader that is asked for an empty picture gives up before it allocates one. */
static void on_size_known(GdkPixbufLoader *loader, int width, int height, void *data)
{
    Claim *claim = data;
    claim->width = width;
    claim->height = height;
    if (is_excessive(claim))
        gdk_pixbuf_loader_set_size(loader, 0, 0);
}

static Picture *decode(GdkPixbufLoader *loader, GBytes *bytes, int64_t max_pixels, Error *error)
{
    Claim claim = {.max_pixels = max_pixels};
    g_signal_connect(loader, "size-prepared", G_CALLBACK(on_size_known), &claim);
    bool written = gdk_pixbuf_loader_write_bytes(loader, bytes, NULL);
    bool whole = gdk_pixbuf_loader_close(loader, NULL) && written;
    GdkPixbuf *stored = gdk_pixbuf_loader_get_pixbuf(loader);
    if (is_excessive(&claim)) {
        error_set(error,
                  "%dx%d is too large; a picture may have at most %" PRId64
                  " pixels, and %d a side",
                  claim.width, claim.height, max_pixels, FRAME_MAX_SIDE);
        return NULL;
    }
    if (!whole || !stored) {
        error_set(error, "the picture is damaged");
        return NULL;
    }
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    Picture *picture = upright ? convert(upright) : NULL;
    if (!picture)
        error_no_memory(error);
    return picture;
}

/* The gdk-pixbuf name of a format that is fit for strangers' pictures, or NULL. */
static const char *plain_format(GBytes *bytes)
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

Picture *picture_decode(GBytes *bytes, int64_t max_pixels, Error *error)
{
    const char *format = plain_format(bytes);
    g_autoptr(GdkPixbufLoader) loader =
        format ? gdk_pixbuf_loader_new_with_type(format, NULL) : NULL;
    if (!loader) {
        error_set(error, "not a JPEG, PNG or BMP picture");
        return NULL;
    }
    return decode(loader, bytes, max_pixels, error);
}

Picture *picture_load(const char *path, Error *error)
{
    if (!check_header(path, error))
        return NULL;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, &cause);
    if (!bytes) {
        error_set(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    Picture *picture = decode(loader, bytes, (int64_t)FRAME_MAX_SIDE * FRAME_MAX_SIDE, error);
    if (!picture)
        error_prefix(error, "%s", path);
    return picture;
}

/* Feeds the loader until it has made its empty picture, which carries the EXIF tag. */
static GdkPixbuf *read_header(GdkPixbufLoader *loader, const char *path)
{
    FILE *file = fopen(path, "rbe");
    uint8_t chunk[HEADER_CHUNK];
    for (bool more = file != NULL; more && !gdk_pixbuf_loader_get_pixbuf(loader);) {
        size_t size = fread(chunk, 1, sizeof chunk, file);
        more = gdk_pixbuf_loader_write(loader, chunk, size, NULL) && size == sizeof chunk;
    }
    if (file)
        fclose(file);
    gdk_pixbuf_loader_close(loader, NULL); /* objects to the missing rest */
    return gdk_pixbuf_loader_get_pixbuf(loader);
}

bool picture_size(const char *path, int *width, int *height, Error *error)
{
    if (!check_header(path, error))
        return false;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    GdkPixbuf *stored = read_header(loader, path);
    if (!stored)
        return error_set(error, "%s: the picture is damaged", path);
    const char *orientation = gdk_pixbuf_get_option(stored, "orientation");
    bool sideways = orientation && g_ascii_strtoll(orientation, NULL, 10) >= FIRST_SIDEWAYS;
    *(sideways ? height : width) = gdk_pixbuf_get_width(stored);
    *(sideways ? width : height) = gdk_pixbuf_get_height(stored);
    return true;
}

static void copy_plane(const Plane *to, const Plane *from)
{
    for (int y = 0; y < to->height; y++)
        memcpy((uint8_t *)plane_row(to, y), plane_row(from, y), (size_t)to->width);
}

Picture *picture_copy(const Frame *frame, Error *error)
{
    Picture *picture = picture_new(frame->y.width, frame->y.height, frame->full_range);
    if (!picture) {
        error_no_memory(error);
        return NULL;
    }
    copy_plane(&picture->frame.y, &frame->y);
    copy_plane(&picture->frame.u, &frame->u);
    copy_plane(&picture->frame.v, &frame->v);
    return picture;
}

const Frame *picture_frame(const Picture *picture)
{
    return &picture->frame;
}

void picture_free(Picture *picture)
{
    free(picture);
}

bool picture_is_named(const char *path)
{
    g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);
    return g_str_has_prefix(type, "image/");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **picture_list(const char *folder, Error *error)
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
        if (name[0] != '.' && picture_is_named(name) && !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (paths->len == 0) {
        error_set(error, "%s: there are no pictures in this folder", folder);
        return NULL;
    }
    g_ptr_array_sort(paths, compare_paths);
    return (char **)g_ptr_array_steal(paths, NULL);
}
