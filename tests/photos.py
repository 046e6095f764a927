from io import BytesIO

from PIL import Image

ORIENTATION, CAMERA = 0x0112, 0x0110


def image(size=(40, 20), format="JPEG", mode="RGB"):
    exif, file = Image.Exif(), BytesIO()
    exif.update({ORIENTATION: 6, CAMERA: "SecretCam"})
    Image.new(mode, size).save(file, format, exif=exif)
    return file.getvalue()


def upload(chat, data):
    chat.say("hello")
    return chat.client.post(f"/api/sessions/{chat.session_id}/photos", data, "image/jpeg")
