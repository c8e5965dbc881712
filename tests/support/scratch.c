#include "tests/support/scratch.h"

#include <ftw.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 16 };

static char *root;

void scratch_enter(void)
{
    root = g_dir_make_tmp("egret-test-XXXXXX", NULL);
    g_assert_nonnull(root);
    g_assert_no_errno(chdir(root));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void scratch_leave(void)
{
    g_assert_no_errno(nftw(root, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS));
    g_clear_pointer(&root, g_free);
}

static void make_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
}

const char *scratch_text(const char *path, const char *text)
{
    make_folder_of(path);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

const char *scratch_png(const char *path, int width, int height, uint32_t rgb)
{
    make_folder_of(path);
    g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, width, height);
    gdk_pixbuf_fill(pixbuf, rgb << 8);
    g_assert_true(gdk_pixbuf_save(pixbuf, path, "png", NULL, NULL));
    return path;
}
