"""Whole TIFF files."""

from collections.abc import Iterator, Sequence

from hiedit.errors import InputError
from hiedit.photo.codec import Capacity, Encoded, Options
from hiedit.photo.colour import Alpha, ColourSpace, Model
from hiedit.photo.formats import MAX_PIXELS, RAW_REFUSAL, check_size
from hiedit.photo.metadata import SIGNATURE_LOSS, Metadata
from hiedit.photo.metadata.directory import (
    Blocks,
    Buffer,
    Directory,
    Kind,
    Layout,
    Value,
    read_directory,
    read_pages,
    write_pages,
)
from hiedit.photo.metadata.photoshop import IPTC, write_resources
from hiedit.photo.photo import Photo
from hiedit.photo.profiles import adobe_rgb
from hiedit.photo.raster import Raster
from hiedit.photo.tiff.page import FLOAT_SAMPLES, STORAGE_TAGS, Compression, Page, Photometric, Tag
from hiedit.photo.tiff.pixels import can_rewrite, decode_pixels, encode_pixels, in_short_strips

CAPACITY = Capacity(MAX_PIXELS, depths=(8, 16), models=tuple(Model), any_samples=True, iptc=True)
_MODELS = {
    Photometric.GREY: Model.GREY,
    Photometric.RGB: Model.RGB,
    Photometric.CMYK: Model.CMYK,
    Photometric.WHITE_IS_ZERO: Model.GREY,
    Photometric.PALETTE: Model.RGB,
    Photometric.YCBCR: Model.RGB,
}
_ALPHAS = {1: Alpha.PREMULTIPLIED, 2: Alpha.STRAIGHT}
_ATTACHMENTS = {Tag.XMP, Tag.IPTC, Tag.PHOTOSHOP, Tag.ICC, Tag.LAYERS, Tag.CREDENTIALS}
# Sony's, Nikon's, Kodak's and Pentax's.
_RAW_COMPRESSIONS = (32767, 34713, 65000, 65535)
_OLD_JPEG = 6
_MOST_CHANNELS = 8
_LONGEST_CLASSIC = (1 << 32) - (1 << 26)


def size(data: memoryview) -> tuple[int, int]:
    pages = _pages(data)
    frame = pages[_main(pages)].frame
    return frame.width, frame.height


def decode(data: bytes) -> Photo:
    pages = _pages(data)
    page = pages[index := _main(pages)]
    _check_supported(page)
    others = [other for other in pages if other is not page and _is_kept(other)]
    for other in others:
        other.blocks(data)
    pixels, metadata, model = (
        decode_pixels(data, index, page),
        _metadata(page),
        _MODELS[Photometric(page.photometric)],
    )
    alpha = (
        _ALPHAS.get(page.tags.number(Tag.EXTRA_SAMPLES, 2), Alpha.NONE)
        if pixels.shape[2] > model
        else Alpha.NONE
    )
    implied = adobe_rgb() if metadata.is_adobe_rgb and model is Model.RGB else None
    return Photo(
        Raster(pixels),
        ColourSpace(model, alpha, page.tags.data(Tag.ICC) or None, implied_icc=implied),
        metadata.orientation,
        metadata,
        stored_bits=page.bits,
        lossless=page.compression != Compression.JPEG,
        other_pages=len(others),
        losses=tuple(_losses(page, pages)),
    )


def encode(photo: Photo, options: Options) -> Encoded:
    pages = _pages(photo.file) if photo.file else [_new_page(photo)]
    main = pages[_main(pages)]
    written = []
    for page in pages:
        if page is main:
            written.append(
                _described(encode_pixels(photo.raster, page, photo.file), photo.metadata, photo.space.icc)
            )
        elif _is_kept(page):
            metadata = _metadata(page).stripped() if options.strip else _metadata(page)
            written.append(
                _described(
                    page.with_blocks(page.blocks(photo.file or b"")), metadata, page.tags.data(Tag.ICC)
                )
            )
    blocks = (
        b
        for tags in written
        for entry in tags.entries.values()
        if isinstance(entry, Blocks)
        for b in entry.blocks
    )
    big = bool(photo.file and Layout.of(photo.file).big) or sum(map(len, blocks)) > _LONGEST_CLASSIC
    changed_codec = photo.is_edited and not can_rewrite(main)
    notes = ("this TIFF compression cannot be written: the page now uses Deflate",) if changed_codec else ()
    return Encoded(write_pages(written, big), notes)


def _pages(data: Buffer) -> list[Page]:
    pages = [Page(tags) for tags in read_pages(data)]
    offsets = (offset for offset in pages[0].tags.numbers(Tag.SUB_PAGES) if offset < len(data))
    if any(map(_is_raw, pages)) or any(_is_raw(Page(read_directory(data, offset))) for offset in offsets):
        raise InputError(RAW_REFUSAL)
    return pages


def _is_raw(page: Page) -> bool:
    from_sensor = page.photometric in (Photometric.SENSOR, Photometric.LINEAR_RAW)
    return from_sensor or Tag.DNG_VERSION in page.tags or page.compression in _RAW_COMPRESSIONS


def _is_kept(page: Page) -> bool:
    return not (page.is_preview or page.is_mask) and Tag.WIDTH in page.tags and page.compression != _OLD_JPEG


def _main(pages: Sequence[Page]) -> int:
    main = next((index for index, page in enumerate(pages) if not (page.is_preview or page.is_mask)), None)
    if main is None and Tag.SUB_PAGES in pages[0].tags:
        # Only cameras put a preview first and the picture beneath it.
        raise InputError(RAW_REFUSAL)
    return main or 0


def _check_supported(page: Page) -> None:
    advice = "save it as an RGB TIFF of 8 or 16 bits"
    if page.compression == _OLD_JPEG:
        raise InputError(f"TIFF's obsolete JPEG compression is not read: {advice}")
    plain_ycbcr = page.photometric == Photometric.YCBCR and (
        page.compression != Compression.JPEG or page.is_planar
    )
    if page.photometric not in _MODELS or plain_ycbcr:
        raise InputError(f"only grey, palette, RGB and CMYK TIFFs are read, not Lab or YCbCr: {advice}")
    is_palette = page.photometric == Photometric.PALETTE
    is_unsigned = page.tags.number(Tag.SAMPLE_FORMAT, 1) in (1, 4) and 1 <= page.bits <= (
        8 if is_palette else 16
    )
    if (
        not (is_unsigned or (page.is_float and page.bits in (16, 32, 64)))
        or len(set(page.tags.numbers(Tag.BITS))) > 1
    ):
        raise InputError(f"only unsigned samples of up to 16 bits and floats are read: {advice}")
    fewest, most = (1, 1) if is_palette else (_MODELS[Photometric(page.photometric)], _MOST_CHANNELS)
    if not fewest <= page.channels <= most:
        raise InputError(f"this kind of TIFF is not read with {page.channels} channels: {advice}")
    if page.is_tiled:
        check_size(page.tags.number(Tag.TILE_WIDTH, 0), page.tags.number(Tag.TILE_HEIGHT, 0))


def _metadata(page: Page) -> Metadata:
    tags = page.tags
    return Metadata.parse(
        exif=tags.without(STORAGE_TAGS | _ATTACHMENTS),
        xmp=[tags.data(Tag.XMP)],
        resources=tags.data(Tag.PHOTOSHOP),
        iptc=tags.data(Tag.IPTC),
    )


def _losses(main: Page, pages: Sequence[Page]) -> Iterator[str]:
    if Tag.LAYERS in main.tags:
        yield "the Photoshop layers were dropped: they show the unedited picture"
    if any(Tag.CREDENTIALS in page.tags for page in pages):
        yield SIGNATURE_LOSS
    if any(page.is_mask for page in pages):
        yield "the mask page was dropped: it would no longer line up"
    if any(page.compression == _OLD_JPEG and not page.is_preview for page in pages):
        yield "a page in TIFF's obsolete JPEG compression was dropped"


def _described(page: Page, metadata: Metadata, icc: bytes | None) -> Directory:
    """The page's own storage tags, and everything else from the metadata."""
    attachments = {
        Tag.XMP: Value(Kind.BYTE, metadata.xmp.packet()),
        Tag.IPTC: Value(Kind.LONG, metadata.iptc + bytes(-len(metadata.iptc) % 4)),
        Tag.PHOTOSHOP: Value(Kind.BYTE, write_resources(r for r in metadata.resources if r.key != IPTC)),
        Tag.ICC: Value(Kind.UNDEFINED, icc or b""),
    }
    tags = page.tags.only(STORAGE_TAGS).with_entries(
        metadata.exif.without(STORAGE_TAGS | _ATTACHMENTS).entries
    )
    return tags.with_entries({tag: value for tag, value in attachments.items() if value.data})


def _new_page(photo: Photo) -> Page:
    pixels, space = photo.raster.original, photo.space
    height, width, channels = pixels.shape
    is_float = pixels.dtype.kind == "f"
    # The maker note can only be read in the byte order that it was written in.
    tags = Directory(photo.metadata.exif.order)
    tags = tags.with_numbers(Tag.WIDTH, Kind.LONG, width).with_numbers(Tag.HEIGHT, Kind.LONG, height)
    alpha = next((code for code, alpha in _ALPHAS.items() if alpha is space.alpha), 0)
    shorts: dict[Tag, Sequence[int]] = {
        Tag.BITS: [pixels.dtype.itemsize * 8] * channels,
        Tag.COMPRESSION: [Compression.DEFLATE],
        Tag.PHOTOMETRIC: [next(code for code, model in _MODELS.items() if model is space.model)],
        Tag.CHANNELS: [channels],
        Tag.PLANAR: [1],
        Tag.PREDICTOR: [] if is_float else [2],
        Tag.EXTRA_SAMPLES: [alpha, *[0] * channels][: channels - space.model],
        Tag.SAMPLE_FORMAT: [FLOAT_SAMPLES] * channels if is_float else [],
    }
    for tag, numbers in shorts.items():
        tags = tags.with_numbers(tag, Kind.SHORT, *numbers) if numbers else tags
    return in_short_strips(Page(tags), photo.raster)
