"""The forms in which people's files come. Each is a function (clean file, folder) -> the same content in that form.

The video forms need the `ffmpeg` program, and a clean clip with even sides and a constant rate.
"""

import shutil
import subprocess

import av
import numpy as np
import pillow_heif
from PIL import ExifTags, Image

H264 = "-c:v libx264 -preset ultrafast -bf 2 -g 12 -crf 18 -pix_fmt yuv420p"
HEVC = "-c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=none:keyint=12:pools=none"
VP8 = "-c:v libvpx -deadline realtime -cpu-used 8 -g 12 -crf 10 -b:v 4M"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 12 -crf 20 -b:v 0"


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def encoded(name, options):
    def make(clean, folder):
        ffmpeg("-i", clean, "-an", "-threads", 1, *options.split(), f"file:{folder / name}")
        return folder / name

    return make


def tagged(stored_as, degrees, mirrored=False):
    """Stored through the filter `stored_as`, with a tag that turns it back anticlockwise and then mirrors it."""

    def make(clean, folder):
        untagged = encoded("untagged.mp4", f"-vf {stored_as} {H264}")(clean, folder)
        with av.open(untagged) as source, av.open(folder / "tagged.mp4", "w") as target:
            stream = target.add_stream_from_template(source.streams.video[0])
            stream.set_display_rotation(degrees, hflip=mirrored)
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    target.mux(packet)
        untagged.unlink()
        return folder / "tagged.mp4"

    return make


def joined(clean, folder):
    """Two MPEG-TS recordings end to end, each with timestamps from the start."""
    halves = [
        encoded(f"{number}.ts", f"-vf trim={span},setpts=PTS-STARTPTS {H264}")(clean, folder)
        for number, span in enumerate(["end_frame=20", "start_frame=20"])
    ]
    (folder / "joined.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    for half in halves:
        half.unlink()
    return folder / "joined.ts"


def with_cover_and_longer_sound(clean, folder):
    cover, target = folder / "cover.png", folder / "covered.mp4"
    Image.new("RGB", (2000, 2000)).save(cover)
    inputs = ["-i", cover, "-i", clean, "-f", "lavfi", "-t", 30, "-i", "anullsrc=r=8000:cl=mono"]
    ffmpeg(
        *inputs, *["-map", "0", "-map", "1:v", "-map", "2", "-c:v", "copy", "-disposition:0", "attached_pic"], target
    )
    cover.unlink()
    return target


def named(stem):
    return lambda clean, folder: shutil.copyfile(clean, folder / (stem + clean.suffix.upper()))


NAME_FORMS = {
    "upper-case extension": named("IMG_0001"),
    "spaces and brackets": named("my file [1] (copy)"),
    "%d in the name": named("take%d %03d"),
    "colon in the name": named("http:10:30"),
    "another script": named("李明 Ωμέγα"),
}

VIDEO_FORMS = {
    "MP4": encoded("clip.mp4", H264),
    "fragmented MP4": encoded("clip.mp4", f"{H264} -movflags frag_keyframe+empty_moov"),
    "open groups of pictures": encoded("clip.mp4", f"{H264} -x264-params open-gop=1:keyint=11:b-adapt=0"),
    "MOV": encoded("clip.mov", H264),
    "MKV": encoded("clip.mkv", H264),
    "WebM with VP8": encoded("clip.webm", VP8),
    "WebM with VP9": encoded("clip.webm", VP9),
    "WebM with no duration": encoded("clip.webm", f"{VP8} -live 1"),
    "AVI with MJPEG": encoded("clip.avi", "-c:v mjpeg -q:v 3 -pix_fmt yuvj422p"),
    "AVI with H.264": encoded("clip.avi", H264),
    "AVI with MPEG-4": encoded("clip.avi", "-c:v mpeg4 -q:v 3 -bf 2"),
    "RGB": encoded("clip.mov", "-c:v png -compression_level 1 -pix_fmt rgb24"),
    "MPEG-TS": encoded("clip.ts", H264),
    "joined MPEG-TS": joined,
    "no timestamps": encoded("clip.h264", H264),
    "GIF": encoded("clip.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"),
    "10-bit HEVC": encoded("clip.mp4", f"{HEVC} -pix_fmt yuv420p10le"),
    "AV1": encoded("clip.mkv", "-c:v libaom-av1 -usage realtime -cpu-used 8 -g 12 -crf 20"),
    "rotated 90": tagged("transpose=clock", 90),
    "rotated 180": tagged("hflip,vflip", 180),
    "rotated 270": tagged("transpose=cclock", -90),
    "mirrored": tagged("hflip", 0, mirrored=True),
    "rotated and mirrored": tagged("hflip,transpose=clock", 90, mirrored=True),
    "variable rate": encoded("clip.mp4", rf"-vf select=lt(n\,10)+not(mod(n\,3)) -fps_mode vfr {H264}"),
    "late first timestamp": encoded("clip.mkv", f"{H264} -output_ts_offset 1000"),
    "non-square pixels": encoded("clip.mp4", f"-vf setsar=1,scale=trunc(iw*3/8)*2:ih {H264}"),
    "non-square pixels, rotated": tagged("setsar=1,transpose=clock,scale=trunc(iw/4)*2:ih", 90),
    "interlaced": encoded("clip.ts", f"-vf tinterlace=interleave_top {H264} -flags +ildct+ilme"),
    "MPEG-2, marked interlaced": encoded("clip.mpg", "-c:v mpeg2video -q:v 2 -bf 2 -flags +ildct+ilme"),
    "grey": encoded("clip.mp4", f"-vf hue=s=0 {H264}"),
    "grey with no colour planes": encoded("clip.mkv", "-c:v ffv1 -pix_fmt gray"),
    "odd size": encoded("clip.webm", f"-vf format=yuv444p,crop=iw-1:ih-1:0:0 {VP9} -pix_fmt yuv420p"),
    "cover art and longer sound": with_cover_and_longer_sound,
    **NAME_FORMS,
}


def saved(name, change=lambda image: image, **options):
    def make(clean, folder):
        with Image.open(clean) as image:
            change(image.convert("RGB")).save(folder / name, **options)
        return folder / name

    return make


def oriented(orientation, stored_as, name="photo.jpg"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(name, lambda image: image.transpose(stored_as), quality=95, exif=exif.tobytes())


def heic(make):
    def make_heic(clean, folder):
        pillow_heif.register_heif_opener()
        return make(clean, folder)

    return make_heic


def sixteen_bits(image):
    return Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)


def of_48_megapixels(image):
    scale = (48e6 / (image.width * image.height)) ** 0.5
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BILINEAR)


PHOTO_FORMS = {
    "JPEG": saved("photo.jpg", quality=95),
    "EXIF orientation 2": oriented(2, Image.Transpose.FLIP_LEFT_RIGHT),
    "EXIF orientation 3": oriented(3, Image.Transpose.ROTATE_180),
    "EXIF orientation 4": oriented(4, Image.Transpose.FLIP_TOP_BOTTOM),
    "EXIF orientation 5": oriented(5, Image.Transpose.TRANSPOSE),
    "EXIF orientation 6": oriented(6, Image.Transpose.ROTATE_90),
    "EXIF orientation 7": oriented(7, Image.Transpose.TRANSVERSE),
    "EXIF orientation 8": oriented(8, Image.Transpose.ROTATE_270),
    "CMYK": saved("photo.jpg", lambda image: image.convert("CMYK"), quality=95),
    "PNG with alpha": saved("photo.png", lambda image: image.convert("RGBA")),
    "PNG with a palette": saved("photo.png", lambda image: image.quantize()),
    "PNG with 16 bits of grey": saved("photo.png", sixteen_bits),
    "PNG called .jpg": saved("photo.jpg", format="PNG"),
    "WebP": saved("photo.webp", quality=95),
    "AVIF": saved("photo.avif", quality=90, speed=10),
    "HEIC": heic(saved("photo.heic", quality=80)),
    "HEIC, turned": heic(oriented(6, Image.Transpose.ROTATE_90, "photo.heic")),
    "BMP": saved("photo.bmp"),
    "TIFF": saved("photo.tif", compression="tiff_lzw"),
    "TIFF, turned": saved("photo.tif", lambda image: image.transpose(Image.Transpose.ROTATE_90), tiffinfo={274: 6}),
    "PGM, grey": saved("photo.pgm", lambda image: image.convert("L")),
    "PGM with 16 bits of grey": saved("photo.pgm", sixteen_bits),
    "48 megapixels": saved("photo.jpg", of_48_megapixels, quality=85),
    **NAME_FORMS,
}


def litter(folder):
    """Leave what operating systems and people leave among photos."""
    for name in [".DS_Store", "._1.jpg", "Thumbs.db", "notes.txt", "__MACOSX/1.jpg", "@eaDir/1.jpg/thumb.jpg"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("not a picture")
