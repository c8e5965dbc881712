#include "config/passwords.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

enum { MAX_FILE_BYTES = 4096 }; /* as of a line in the configuration */

/* Blanks may be part of a password, so only the line ending is taken off. */
static bool read_password(const char *path, char **password, Error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size > MAX_FILE_BYTES))
        return error_set(error, "%s: not a file of at most %d bytes", path, MAX_FILE_BYTES);
    g_autofree char *text = text_load(path, error);
    if (!text)
        return false;
    size_t length = strcspn(text, "\r\n");
    if (length == 0 || text[length + strspn(text + length, "\r\n \t")])
        return error_set(error, "%s: expected one line, with the password alone", path);
    g_free(*password);
    *password = g_strndup(text, length);
    return true;
}

bool passwords_read(Config *config, Error *error)
{
    MqttConfig *mqtt = &config->mqtt;
    if (mqtt->password_file && !read_password(mqtt->password_file, &mqtt->password, error))
        return config_locate_error(config, "mqtt", "password_file", error);
    for (int i = 0; i < config->camera_count; i++) {
        CameraConfig *camera = &config->cameras[i];
        if (camera->password_file &&
            !read_password(camera->password_file, &camera->password, error))
            return config_locate_camera_error(config, camera, "password_file", error);
    }
    return true;
}
