"""From a cell to images that every provider takes. Each is decoded first, so that nothing else is ever sent."""

import warnings
from base64 import b64decode
from io import BytesIO
from typing import TYPE_CHECKING, Any

from sparring.records import Image, SparringError
from sparring.records.extras import require
from sparring.tasks.attachments import Attachments
from sparring.tasks.values import json_value, parse_json, shown, storable

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# Anthropic's limits are the tightest: 8,000 pixels, 20 images of that size, and in base64 10 MB each and 32 MB in all.
MOST_IMAGES, LONGEST_SIDE = 20, 8000
MOST_BYTES, MOST_BYTES_A_SEED = 7_500_000, 20_000_000
_LARGEST_SOURCE = 64_000_000  # a BMP or a TIFF shrinks when it becomes a PNG
_READ = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_KEPT = {"PNG": "PNG", "JPEG": "JPEG", "MPO": "JPEG", "WEBP": "WEBP"}  # MPO is a JPEG with a camera's extra frames
_ORIENTATION, _PLACE = 0x0112, 0x8825  # EXIF tags


def images_in(cell: Any, attachments: Attachments) -> tuple[Image, ...]:
    if isinstance(cell, str) and cell.lstrip().startswith("[") and cell.rstrip().endswith("]"):
        cell = parse_json(cell)
    items = [item for item in map(_content_or_name, cell if isinstance(cell, list) else [cell]) if item is not None]
    if len(items) > MOST_IMAGES:
        raise SparringError(f"it holds {len(items)} images, and {MOST_IMAGES} is the limit. Split the seed.")
    images = tuple(_image(item, attachments) for item in items)
    if sum(len(image.data) for image in images) > MOST_BYTES_A_SEED:
        raise SparringError(f"its images are past the limit of {MOST_BYTES_A_SEED:,} bytes in all. Make them smaller.")
    return images


def json_without_images(cell: Any) -> Any:
    """A cell in which each `datasets` image has given way to its file's name, if it has one."""
    if isinstance(cell, dict) and cell.keys() == {"bytes", "path"}:
        return json_value(cell["path"] if cell["bytes"] else cell)
    if isinstance(cell, list) and any(isinstance(item, dict) and item.get("bytes") for item in cell):
        return [json_without_images(item) for item in cell]
    return json_value(cell)


def _content_or_name(item: Any) -> bytes | str | None:
    """None for a blank."""
    if isinstance(item, dict) and item.keys() & {"bytes", "path"}:  # as `datasets` stores an image
        item = item.get("bytes") or item.get("path") or item.get("bytes")
    if item is None or isinstance(item, bytes):
        return item
    if not isinstance(item, str):
        raise SparringError(f"it must be a path or a list of paths, not {shown(item)}.")
    if not item.startswith("data:"):
        return storable(item.strip()) or None
    try:
        return b64decode(item.partition(";base64,")[2], validate=True)
    except ValueError as error:
        raise SparringError(f"{shown(item)} is not base64. Write it again.") from error


def _image(item: bytes | str, attachments: Attachments) -> Image:
    require("PIL", "images")
    import PIL.Image

    name, content = ("it", item) if isinstance(item, bytes) else (shown(item), attachments.read(item, _LARGEST_SOURCE))
    too_wide = SparringError(f"{name} is past the limit of {LONGEST_SIDE:,} pixels a side. Scale it down.")
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(BytesIO(content), formats=_READ) as picture:
            if max(picture.size) > LONGEST_SIDE:
                raise too_wide
            if picture.format != "MPO" and getattr(picture, "is_animated", False):
                raise SparringError(f"{name} has several frames or pages. Save each as an image of its own.")
            image = _sendable(picture, content)
    except PIL.Image.DecompressionBombError:
        raise too_wide from None
    except PIL.UnidentifiedImageError as error:
        raise SparringError(f"{name} is not an image of a kind that is read: {', '.join(_READ)}.") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:  # Pillow's ways to say so
        raise SparringError(f"{name} is damaged or of a rare kind ({error}). Save it again as PNG or JPEG.") from error
    if len(image.data) > MOST_BYTES:
        raise SparringError(f"{name} is past the limit of {MOST_BYTES:,} bytes. Scale it down, or save it as JPEG.")
    return image


def _sendable(picture: "ImageFile", content: bytes) -> Image:
    """The file as it is, unless its kind is rare or its metadata turns it or tells where it was taken."""
    from PIL import ImageOps

    picture.load()
    exif, kind = picture.getexif(), _KEPT.get(picture.format or "", "PNG")
    has_place = _PLACE in exif or b"GPSLatitude" in picture.info.get("xmp", b"")
    if picture.format not in _KEPT or exif.get(_ORIENTATION, 1) != 1 or has_place:
        # Providers ignore the turn and `datasets` applies it, so a student would not see what its teachers saw.
        upright, buffer = ImageOps.exif_transpose(picture), BytesIO()
        upright.info = {name: value for name, value in upright.info.items() if name in ("transparency", "icc_profile")}
        (upright.convert("RGB") if upright.mode in ("CMYK", "YCbCr") else upright).save(buffer, kind, quality=92)
        content = buffer.getvalue()
    return Image(f"image/{kind.lower()}", content)
