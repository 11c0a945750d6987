from io import BytesIO

import PIL.Image


def picture(colour="red", kind="PNG", size=(64, 48), **options):
    buffer = BytesIO()
    PIL.Image.new("RGB", size, colour).save(buffer, kind, **options)
    return buffer.getvalue()
