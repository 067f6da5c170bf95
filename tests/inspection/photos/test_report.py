import io
import os

import pypdfium2 as pdfium
import pytest
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.inspection.photos import open_photos, report


def at(x, y, width=160, height=120):
    return pdfium.PdfMatrix().scale(width, height).translate(x, y)


def write_report(path, pages, rotation=0):
    """A page is a list of pictures, each with its matrix."""
    document = pdfium.PdfDocument.new()
    for pictures in pages:
        page = document.new_page(612, 792)
        for picture, matrix in pictures:
            placed = pdfium.PdfImage.new(document)
            picture.save(encoded := io.BytesIO(), "JPEG")
            placed.load_jpeg(encoded, inline=True)
            placed.set_matrix(matrix)
            page.insert_obj(placed)
        page.set_rotation(rotation)
        page.gen_content()
    document.save(path)
    return path


def red_corner(image):
    """Which of the four corners is red."""
    small = image.convert("RGB").resize((10, 10))
    [corner] = [(x, y) for x in (0, 9) for y in (0, 9) if small.getpixel((x, y))[0] > 180]
    return corner


def test_photos_come_in_reading_order_without_logos_or_repeats(tmp_path, photo, caplog):
    letterhead = (photo(0), at(400, 650))
    icon, stamp = (photo(1, (40, 40)), at(0, 0)), (photo(2), at(0, 0, 30, 20))
    drawing = (Image.new("RGB", (300, 300), "white"), at(0, 0))
    left, right, below = (photo(seed, (160 + seed, 120)) for seed in (3, 4, 5))
    pages = [
        [letterhead, icon, stamp, drawing],
        [letterhead, (below, at(50, 100)), (right, at(300, 400)), (left, at(50, 400))],
        [letterhead, (left, at(50, 400))],
    ]
    (folder := tmp_path / "user").mkdir()
    photos = open_photos(write_report(folder / "Report.PDF", pages), tmp_path / "cache")
    widths = {name: Image.open(file).width for name, file in photos.items()}
    assert list(widths.items()) == [("page-2-1.jpg", 163), ("page-2-2.jpg", 164), ("page-2-3.jpg", 165)]
    assert "left out 7 of its 10 pictures" in photos.notices[0]
    assert [file.name for file in folder.iterdir()] == ["Report.PDF"] and not caplog.records


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(("turn", "mirrored"), [(0, False), (90, False), (180, True), (270, True)])
@pytest.mark.parametrize("nested", [False, True])
def test_a_photo_stands_as_the_page_shows_it(tmp_path, photo, rotation, turn, mirrored, nested):
    matrix = at(0, 0).mirror(mirrored, False).rotate(turn).translate(300, 300)
    path = write_report(tmp_path / "a.pdf", [[(photo(0), matrix)]], rotation)
    if nested:
        outer = pdfium.PdfDocument.new()
        form = pdfium.PdfDocument(path).page_as_xobject(0, outer).as_pageobject()
        form.transform(pdfium.PdfMatrix().rotate(90).translate(0, 792))
        (page := outer.new_page(792, 792)).insert_obj(form)
        page.gen_content()
        outer.save(path := tmp_path / "b.pdf")
    shown = pdfium.PdfDocument(path)[0].render(fill_color=(0, 0, 0, 255)).to_pil()
    shown = shown.crop(shown.getbbox())
    [file] = open_photos(path, tmp_path).values()
    taken = Image.open(file)
    assert (red_corner(taken), taken.width > taken.height) == (red_corner(shown), shown.width > shown.height)


def test_a_report_is_read_once_unless_its_photos_were_deleted(tmp_path, photo, monkeypatch):
    path = write_report(tmp_path / "a.pdf", [[(photo(0), at(0, 0))]])
    [file] = open_photos(path, tmp_path).values()
    file.unlink()
    assert open_photos(path, tmp_path)["page-1-1.jpg"].is_file()
    monkeypatch.delattr(report, "_extract")
    assert list(open_photos(path, tmp_path).values()) == [file]


def test_a_report_without_photos_to_take_says_why(tmp_path):
    plain = write_report(tmp_path / "text.pdf", [[]]).read_bytes()
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32)
    (tmp_path / "locked.pdf").write_bytes(plain.replace(b"/Root", lock))
    (tmp_path / "broken.pdf").write_bytes(plain[:40])
    for name, message in {"text": "no photos were found", "locked": "encrypted", "broken": "damaged"}.items():
        with pytest.raises(InputError, match=f"{name}.pdf: .*{message}"):
            open_photos(tmp_path / f"{name}.pdf", tmp_path)


def test_the_cache_mends_itself_and_forgets_a_report_that_is_long_unused(tmp_path, photo):
    def folder_of(number):
        return open_photos(reports[number], tmp_path / "cache")["page-1-1.jpg"].parent

    reports = [write_report(tmp_path / f"{seed}.pdf", [[(photo(seed), at(50, 400))]]) for seed in range(3)]
    used, unused, recent = map(folder_of, range(3))
    (used / "index.json").write_text("")
    for folder in (used, unused):
        os.utime(folder, (0, 0))
    assert folder_of(0) == used and sorted(used.parent.iterdir()) == sorted([used, recent])
