"""Writes sections as one self-contained HTML page, and each figure as files beside it."""

import base64
import io
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2
import matplotlib.style

from leaderboard.errors import InputError
from leaderboard.report import style
from leaderboard.report.document import Plate, Section

_SIGNATURE = b'<meta name="generator" content="askhelp'
# Without a date, the same runs give the same bytes.
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def files_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-figures")


def check_destination(page: Path) -> None:
    """Refuse to replace anything but a page that was written here."""
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"A page needs a file name that ends in .html, not {page}.")
    if page.exists():
        with page.open("rb") as file:
            if _SIGNATURE not in file.read(1000):
                raise InputError(f"{page} was not written by askhelp. Move it, or choose another.")


def write_page(page: Path, title: str, summary: str, sections: Sequence[Section]) -> None:
    check_destination(page)
    folder = files_folder(page)
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {}
    for section in sections:
        if section.latex:
            (folder / f"{section.name}-table.tex").write_text(section.latex, encoding="utf-8")
        for plate in section.plates:
            name = f"{section.name}-{plate.name}"
            files = _render(plate)
            for suffix, content in files.items():
                (folder / f"{name}.{suffix}").write_bytes(content)
            pictures[name] = base64.b64encode(files["svg"]).decode()
    html = _TEMPLATES.get_template("page.html").render(
        title=title,
        summary=summary,
        sections=sections,
        pictures=pictures,
        folder=folder.name,
        version=version("askhelp"),
    )
    page.write_text(html, encoding="utf-8")


def _render(plate: Plate) -> dict[str, bytes]:
    files = {}
    with matplotlib.style.context(["default", style.SETTINGS]), warnings.catch_warnings():
        # A browser sets the SVG's text in its own fonts, which have the scripts that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = plate.draw()
        for suffix, metadata in _UNDATED.items():
            file = io.BytesIO()
            figure.savefig(file, format=suffix, metadata=metadata)
            files[suffix] = file.getvalue()
            figure.set_layout_engine("none")  # Laying out is the slow part, and once is enough.
    return files
