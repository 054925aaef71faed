"""Whole HEIC and AVIF files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from hiedit.photo.codec import VIDEO_LOSS, VIEWS_LOSS, Capacity, Encoded, Options, recompression_loss
from hiedit.photo.heif.container import DESCRIBES, PARTS, Container, Item
from hiedit.photo.heif.picture import Picture
from hiedit.photo.heif.pixels import Coding, decode_picture, encode_picture
from hiedit.photo.metadata import SIGNATURE_LOSS, Metadata
from hiedit.photo.metadata.previews import holds_picture
from hiedit.photo.photo import Layer, Photo

CAPACITY = Capacity(65536, depths=(8, 10, 12), cicp=True)
_XMP_LABEL = b"\0application/rdf+xml\0"
_LAYER_ROLES = re.compile(rb"gainmap|depth|disparity|matte|auxid:2")
# ISO 21496's item for an HDR rendition. Its parts are the picture and its gain map.
_TONE_MAP = b"tmap"
_CREDENTIALS_BOX = b"uuid"


def size(data: memoryview) -> tuple[int, int]:
    frame = _primary(Container.parse(data)).frame
    return frame.width, frame.height


def decode(data: bytes) -> Photo:
    picture = _primary(Container.parse(data))
    layers = tuple(
        Layer(decode_picture(layer), is_gain_map, layer.key) for layer, is_gain_map in _layers(picture)
    )
    items = _descriptions(picture.container, [picture.key]).values()
    exif = next(
        (bytes(item.data[4 + int.from_bytes(item.data[:4]) :]) for item in items if item.kind == b"Exif"),
        None,
    )
    metadata = Metadata.parse(exif=exif, xmp=[bytes(item.data) for item in items if _is_xmp(item)])
    losses = tuple(_losses(picture, _needed(picture, [layer.key for layer in layers])))
    return replace(decode_picture(picture), metadata=metadata, layers=layers, losses=losses)


def encode(photo: Photo, options: Options) -> Encoded:
    lossless = photo.lossless and options.quality is None
    coding = Coding(photo.format, 444 if photo.lossless else 420, options.quality, lossless)
    is_recoded = photo.file is None or photo.is_edited or options.quality is not None
    if photo.file is None:
        container = encode_picture(photo, coding)
    else:
        container = _kept(_primary(Container.parse(photo.file)), photo, options)
        if is_recoded:
            container = _recoded(_primary(container), photo, coding)
        for layer in (layer for layer in photo.layers if layer.photo.is_edited):
            map_coding = replace(coding, quality=None, lossless=layer.photo.lossless, is_colour=False)
            container = _recoded(Picture(container, layer.key), layer.photo, map_coding)
    unasked = is_recoded and not lossless and options.quality is None
    notes = (recompression_loss(photo.format),) if unasked else ()
    return Encoded(_with_metadata(container, photo.metadata).to_bytes(), notes)


def _primary(container: Container) -> Picture:
    item = container.items[container.primary]
    return Picture(container, item.targets(PARTS)[0] if item.kind == _TONE_MAP else container.primary)


def _tone_maps(picture: Picture) -> dict[int, int]:
    """The key of each HDR rendition, by that of its gain map."""
    items = picture.container.items
    keys = (key for key in picture.container.pointing_at(picture.key, PARTS) if items[key].kind == _TONE_MAP)
    return {items[key].targets(PARTS)[-1]: key for key in keys}


def _layers(picture: Picture) -> Iterator[tuple[Picture, bool]]:
    gain_maps = _tone_maps(picture)
    yield from ((Picture(picture.container, key), True) for key in gain_maps)
    for other in picture.auxiliaries:
        if other.key not in gain_maps and _LAYER_ROLES.search(other.role):
            yield other, b"gainmap" in other.role


def _needed(picture: Picture, layers: Collection[int]) -> set[int]:
    renditions = {key for gain_map, key in _tone_maps(picture).items() if gain_map in layers}
    return picture.members.union(renditions, *(Picture(picture.container, key).members for key in layers))


def _descriptions(container: Container, keys: Collection[int]) -> dict[int, Item]:
    return {key: item for key, item in container.items.items() if {*keys} & {*item.targets(DESCRIBES)}}


def _is_xmp(item: Item) -> bool:
    return item.kind == b"mime" and _XMP_LABEL.rstrip(b"\0") in item.label


def _losses(picture: Picture, needed: Collection[int]) -> Iterator[str]:
    container = picture.container
    if {b"mpvd", b"moov"} & {*container.other_boxes}:
        yield VIDEO_LOSS
    if _CREDENTIALS_BOX in container.other_boxes:
        yield SIGNATURE_LOSS
    for key, item in container.items.items():
        is_part = item.targets(b"thmb") or container.pointing_at(key, PARTS)
        if key in needed or is_part or not item.property(b"ispe") or Picture(container, key).is_alpha:
            continue
        yield (
            "an auxiliary picture was dropped: it would no longer line up"
            if item.property(b"auxC")
            else VIEWS_LOSS
        )


def _kept(picture: Picture, photo: Photo, options: Options) -> Container:
    """The picture and its layers, without the EXIF and XMP that are written anew."""
    container = picture.container
    needed = _needed(picture, [layer.key for layer in photo.layers])
    for key, item in _descriptions(container, needed).items():
        # A layer's XMP says how to apply it.
        is_for_layer = _is_xmp(item) and picture.key not in item.targets(DESCRIBES)
        is_private = item.kind != b"Exif" and not _is_xmp(item) and not holds_picture(bytes(item.data))
        if is_for_layer or (is_private and not options.strip):
            needed.add(key)
    container = container.only(needed)
    if options.strip:
        # A user's description, and the times of creation and change.
        personal = b"udes", b"altt", b"crtt", b"mdft"
        return container.with_items(
            {
                k: replace(i, properties=tuple(p for p in i.properties if p.kind not in personal))
                for k, i in container.items.items()
            }
        )
    return container


def _recoded(picture: Picture, photo: Photo, coding: Coding) -> Container:
    donor = encode_picture(photo, replace(coding, format=picture.format, chroma=picture.chroma))
    container = picture.replaced_by(donor)
    if picture.key != container.primary:
        return container
    # The brands name the codec's profile, which lossless coding can change.
    return replace(container, brands=donor.brands + _TONE_MAP * bool(_tone_maps(picture)))


def _with_metadata(container: Container, metadata: Metadata) -> Container:
    picture = _primary(container)
    link = {DESCRIBES: (picture.key, *_tone_maps(picture).values())}
    items = []
    if exif := metadata.exif_bytes():
        items.append(Item(b"Exif", b"\0\0\0\6Exif\0\0" + exif, references=link, hidden=True))
    if packet := metadata.xmp.packet():
        items.append(Item(b"mime", packet, references=link, label=_XMP_LABEL, hidden=True))
    return container.with_items(dict(enumerate(items, container.free_key)))
