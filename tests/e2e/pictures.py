"""Grey pictures drawn by the tests: clutter, and a sign that is twice as wide as it is tall."""

import struct
import zlib


class Canvas:
    def __init__(self, width, height, random):
        self.width, self.height = width, height
        self.rows = [bytearray([random.randrange(90, 160)]) * width for _ in range(height)]
        for _ in range(40):
            x, y = random.randrange(width), random.randrange(height)
            self.fill(x, y, random.randint(4, 50), random.randint(4, 50), random.randrange(256))

    def fill(self, x, y, w, h, grey):
        w = min(w, self.width - x)
        for row in self.rows[y : y + h]:
            row[x : x + w] = bytes([grey]) * w

    def draw_sign(self, x, y, h):
        """A dark board with two bright panes. Returns its box."""
        self.fill(x, y, 2 * h, h, 20)
        for left in (h // 4, 5 * h // 4):
            self.fill(x + left, y + h // 4, h // 2, h // 2, 240)
        return x, y, 2 * h, h

    def save(self, path):
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, 0, 0, 0, 0)
        pixels = zlib.compress(b"".join(b"\0" + row for row in self.rows))
        png = b"\x89PNG\r\n\x1a\n"
        for chunk in (b"IHDR" + header, b"IDAT" + pixels, b"IEND"):
            png += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png)


def draw_signs(folder, count, random):
    """Fills a folder with pictures of one sign each. Returns the name and box of each."""
    boxes = []
    for number in range(count):
        canvas = Canvas(200, 120, random)
        h = random.randint(40, 60)
        box = canvas.draw_sign(random.randint(8, 192 - 2 * h), random.randint(8, 112 - h), h)
        canvas.save(folder / f"{number:03}.png")
        boxes.append((f"{number:03}.png", *box))
    return boxes


def draw_clutter(folder, count, random):
    for number in range(count):
        Canvas(200, 120, random).save(folder / f"{number:03}.png")
