#include "daemon/camera/corrections_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "base/numbers.h"
#include "proto/json.h"

enum { COARSEST_LEVEL = 10 * LEVELS_PER_OCTAVE };

static const BinaryFileKind KIND = {
    "list of corrections", {'\x89', 'E', 'G', 'C', 'O', 'R', '\r', '\n'}, 1};

/* The items follow, and then their samples. */
typedef struct {
    int32_t window_width, window_height;
    int32_t last_id, count;
} CorrectionsHeader;

_Static_assert(sizeof(Correction) == 56, "the layout, which has no padding");

struct CorrectionsFile {
    char *folder, *path;
    bool refused; /* the file that is there */
};

CorrectionsFile *corrections_file_new(const char *learned_folder)
{
    CorrectionsFile *file = g_new0(CorrectionsFile, 1);
    file->folder = g_path_get_dirname(learned_folder);
    file->path = g_build_filename(file->folder, "corrections", NULL);
    return file;
}

void corrections_file_free(CorrectionsFile *file)
{
    g_free(file->path);
    g_free(file->folder);
    g_free(file);
}

static bool within(int number, int least, int most)
{
    return number >= least && number <= most;
}

static bool is_valid(const Correction *item)
{
    const Origin *origin = &item->origin;
    return item->time >= NO_TIME && item->time <= LATEST_TIME &&
           within(item->label, BACKGROUND, OBJECT) && within(origin->width, 1, FRAME_MAX_SIDE) &&
           within(origin->height, 1, FRAME_MAX_SIDE) &&
           within(origin->position.level, FINEST_LEVEL, COARSEST_LEVEL) &&
           within(origin->position.x, -FRAME_MAX_SIDE, FRAME_MAX_SIDE) &&
           within(origin->position.y, -FRAME_MAX_SIDE, FRAME_MAX_SIDE);
}

static bool take_header(BinaryReader *reader, const Window *window, CorrectionsHeader *header,
                        Error *error)
{
    if (!binary_file_take(reader, header, sizeof *header) ||
        !within(header->count, 0, CORRECTIONS_MAX) || !within(header->last_id, 0, INT32_MAX / 2))
        return binary_file_damaged(reader, "its heading makes no sense", error);
    if (header->window_width != window->width || header->window_height != window->height)
        return error_set(error, "it was made with a model whose window is %dx%d cells",
                         header->window_width, header->window_height);

    size_t each = sizeof(Correction) + (size_t)window_size(window);
    bool valid = binary_file_left(reader) == (size_t)header->count * each;
    const Correction *items = (const Correction *)(reader->body + reader->taken);
    for (int i = 0; valid && i < header->count; i++)
        valid = is_valid(&items[i]);
    return valid || binary_file_damaged(reader, "its entries make no sense", error);
}

Corrections *corrections_file_read(CorrectionsFile *file, const Window *window)
{
    if (access(file->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return corrections_new(window, 0, NULL, NULL, 0);

    BinaryReader reader;
    CorrectionsHeader header = {0};
    Error error;
    Corrections *corrections;
    file->refused = !binary_file_open(&reader, &KIND, file->path, &error) ||
                    !take_header(&reader, window, &header, &error);
    if (file->refused) {
        log_line(LOG_WARNING, "%s: %s; going on without it, and a new correction will set it aside",
                 file->path, error.message);
        corrections = corrections_new(window, 0, NULL, NULL, 0);
    } else {
        const Correction *items = (const Correction *)(reader.body + reader.taken);
        corrections = corrections_new(window, header.last_id, items,
                                      (const uint8_t *)(items + header.count), header.count);
    }
    binary_file_close(&reader);
    return corrections;
}

/* The file is only as durable as the names of the two folders above it, which may be new. */
static bool make_folder(const char *folder)
{
    bool done = files_make_folder(folder);
    static const char *const ABOVE[] = {"..", "../.."};
    for (int i = 0; done && i < COUNT_OF(ABOVE); i++) {
        g_autofree char *path = g_build_filename(folder, ABOVE[i], NULL);
        int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        done = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
        if (fd >= 0)
            close(fd);
    }
    return done;
}

static bool set_aside(CorrectionsFile *file)
{
    file->refused = !files_set_aside(file->path) && errno != ENOENT;
    return !file->refused;
}

bool corrections_file_write(CorrectionsFile *file, const Corrections *corrections, Error *error)
{
    if (!make_folder(file->folder) || (file->refused && !set_aside(file)))
        return error_set(error, "%s: %s", file->path, g_strerror(errno));

    const Window *window = &corrections->window;
    size_t count = (size_t)corrections->count;
    CorrectionsHeader header = {window->width, window->height, corrections->last_id,
                                corrections->count};
    Bytes sections[] = {{&header, sizeof header},
                        {corrections->items, count * sizeof(Correction)},
                        {corrections->samples, count * (size_t)window_size(window)}};
    return binary_file_save(binary_file_pack(&KIND, sections, COUNT_OF(sections)), file->path,
                            error);
}
