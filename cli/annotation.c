#include "cli/annotation.h"

#include <errno.h>
#include <gio/gio.h>
#include <inttypes.h>
#include <string.h>

#include "cli/film.h"
#include "cli/output.h"
#include "daemon/ingest/picture.h"

/* A screen shrinks a larger picture, so outlines thicken with each such length of it. */
enum { SCREEN_PIXELS = 1280 };

struct Annotation {
    const char *path;
    bool is_folder;
    Film *film; /* NULL for pictures */
};

static bool names_folder(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/") ||
           !strchr(name, '.');
}

/* Numbered pictures could replace the input's, and would be read as more of them next time. */
static bool check_folder(const char *folder, const Input *input, Error *error)
{
    if (strcmp(folder, "-") == 0)
        return error_set(error, "--annotate needs a file or a folder, not standard output");
    const char *first = input_paths(input)[0];
    if (input_is_video(input))
        return true;
    g_autofree char *name = g_path_get_basename(first);
    g_autofree char *twin = g_build_filename(folder, name, NULL);
    return output_check_spares(twin, first, error) ||
           error_set(error, "%s holds the input; choose another folder", folder);
}

static bool check_picture(const char *path, const Input *input, Error *error)
{
    if (input_is_video(input) || input_paths(input)[1])
        return error_set(error, "%s can hold only one frame; name a video or a folder", path);
    return true;
}

static bool prepare(Annotation *annotation, const Input *input, Error *error)
{
    const char *path = annotation->path;
    g_autoptr(GError) fault = NULL;
    if (!gst_init_check(NULL, NULL, &fault))
        return error_set(error, "GStreamer: %s", fault->message);
    if (annotation->is_folder)
        return check_folder(path, input, error);
    if (!output_check_writable(path, error))
        return false;
    if (picture_is_named(path))
        return check_picture(path, input, error);
    annotation->film = film_new(path, error);
    return annotation->film != NULL;
}

Annotation *annotation_open(const char *path, const Input *input, Error *error)
{
    Annotation annotation = {path, names_folder(path), NULL};
    return prepare(&annotation, input, error) ? g_memdup2(&annotation, sizeof annotation) : NULL;
}

static bool save_picture(const char *path, GstSample *picture, Error *error)
{
    g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);
    g_autoptr(GstCaps) format = gst_caps_new_empty_simple(type);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GstSample) encoded =
        gst_video_convert_sample(picture, format, GST_CLOCK_TIME_NONE, &fault);
    if (encoded) {
        g_autofree void *bytes = NULL;
        gsize size;
        gst_buffer_extract_dup(gst_sample_get_buffer(encoded), 0, G_MAXSIZE, &bytes, &size);
        if (g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                     &fault))
            return true;
    }
    return error_set(error, "cannot write %s: %s", path, fault->message);
}

static bool save_numbered(const char *folder, int64_t number, GstSample *picture, Error *error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    g_autofree char *path = g_strdup_printf("%s/%06" PRId64 ".jpg", folder, number);
    return save_picture(path, picture, error);
}

static GstSample *draw(const Frame *frame, const Outline *outlines, int count)
{
    int boldness = 1 + (MAX(frame->y.width, frame->y.height) - 1) / SCREEN_PIXELS;
    g_autofree Outline *bold = g_memdup2(outlines, count * sizeof *outlines);
    for (int i = 0; i < count; i++)
        bold[i].thickness *= boldness;
    return sketch_new(frame, bold, count);
}

bool annotation_add(Annotation *annotation, const InputFrame *frame, const Outline *outlines,
                    int count, Error *error)
{
    g_autoptr(GstSample) picture = draw(frame->frame, outlines, count);
    if (annotation->film)
        return film_add(annotation->film, picture, frame->seconds, error);
    if (annotation->is_folder)
        return save_numbered(annotation->path, frame->number, picture, error);
    return save_picture(annotation->path, picture, error);
}

bool annotation_close(Annotation *annotation, bool succeeded, Error *error)
{
    Error later;
    if (annotation && annotation->film &&
        !film_finish(annotation->film, succeeded ? error : &later))
        succeeded = false;
    g_free(annotation);
    return succeeded;
}
