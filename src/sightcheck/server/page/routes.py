"""The page's files, and the preview that it draws on."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, UploadFile
from fastapi.responses import FileResponse

from sightcheck.core import pages
from sightcheck.core.pages.render import embedded
from sightcheck.core.pictures import Upload, open_picture
from sightcheck.inspection.page import report
from sightcheck.refine.page import rounds
from sightcheck.server.service import Serving
from sightcheck.server.uploads import admit_pictures

HERE = Path(__file__).parent
KIT_STYLE = Path(pages.__file__).with_name("page.css")
STATIC = {file.name: file for file in (*(HERE / "static").iterdir(), KIT_STYLE, rounds.STYLE, report.STYLE)}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgraded service would meet its former scripts
}
PREVIEW_SIDE = 1280

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> FileResponse:
    return FileResponse(HERE / "index.html", headers=HEADERS)


@router.get("/static/{name}")
async def static(name: str) -> FileResponse:
    if name not in STATIC:
        raise HTTPException(404)
    return FileResponse(STATIC[name], headers=HEADERS)


@router.post("/preview")
def preview(image: UploadFile, serving: Serving) -> dict[str, Any]:
    """The picture as the verifier sees it. Browsers show no TIFF, and obey EXIF only in some formats."""
    upload = Upload("The photo", image.file.read())
    admit_pictures([upload], serving.limits)
    picture = open_picture(upload)
    width, height = picture.size
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    return {"image": embedded(picture), "width": width, "height": height}
