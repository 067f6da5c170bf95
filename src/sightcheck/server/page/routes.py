"""The page's files, and the preview that it draws on."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, UploadFile
from fastapi.responses import FileResponse

from sightcheck.core import pages
from sightcheck.core.pages.render import embedded
from sightcheck.core.pictures import Upload, read_header, scaled_down
from sightcheck.inspection.page import report
from sightcheck.refine.page import rounds
from sightcheck.server.decoding import decoding
from sightcheck.server.limits import Limits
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
async def preview(image: UploadFile, serving: Serving) -> dict[str, Any]:
    """The picture as the verifier sees it. Browsers show no TIFF, and obey EXIF only in some formats."""
    return await decoding(_reduced, Upload("The photo", await image.read()), serving.limits)


def _reduced(upload: Upload, limits: Limits) -> dict[str, Any]:
    admit_pictures([upload], limits)
    (width, height), _ = read_header(upload, thorough=True)
    return {"image": embedded(scaled_down(upload, PREVIEW_SIDE)), "width": width, "height": height}
