"""XMP as a list of top-level properties, each kept as the XML that it was."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from xml.dom import minidom

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_XMLNS = "http://www.w3.org/2000/xmlns/"
NAMESPACES = {
    "Container": "http://ns.google.com/photos/1.0/container/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
}


@dataclass(frozen=True, eq=False)
class Property:
    namespace: str
    name: str
    xml: str
    """An element, or an attribute with its value."""
    prefixes: Mapping[str, str]

    @classmethod
    def of(cls, qualified: str, xml: str) -> Property:
        """For XML that uses the prefixes of `NAMESPACES`."""
        prefix, name = qualified.split(":")
        return cls(NAMESPACES[prefix], name, xml, _used(NAMESPACES, xml))

    @classmethod
    def simple(cls, qualified: str, value: str) -> Property:
        return cls.of(qualified, _attribute(qualified, value))

    @classmethod
    def array(cls, qualified: str, kind: str, value: str) -> Property:
        """An array of one value. Its kind is `Seq`, or `Alt` for text that may be translated."""
        language = ' xml:lang="x-default"' if kind == "Alt" else ""
        items = f"<rdf:{kind}><rdf:li{language}>{_escaped(value)}</rdf:li></rdf:{kind}>"
        return cls.of(qualified, f"<{qualified}>{items}</{qualified}>")

    def is_named(self, qualified: str) -> bool:
        prefix, name = qualified.split(":")
        return (self.namespace, self.name) == (NAMESPACES[prefix], name)


@dataclass(frozen=True)
class Xmp:
    properties: tuple[Property, ...] = ()
    about: str = ""

    @classmethod
    def parse(cls, packet: bytes) -> Xmp:
        """Raises `ExpatError` for malformed XML."""
        document = minidom.parseString(packet.rstrip(b"\0 \t\r\n").lstrip())
        roots = document.getElementsByTagNameNS(_RDF, "RDF")
        descriptions = _elements(roots[0]) if roots else []
        about = max((description.getAttributeNS(_RDF, "about") for description in descriptions), default="")
        return cls(tuple(p for description in descriptions for p in _properties(description)), about)

    def find(self, qualified: str) -> Property | None:
        return next((p for p in self.properties if p.is_named(qualified)), None)

    def where(self, keep: Callable[[Property], bool]) -> Xmp:
        return Xmp(tuple(filter(keep, self.properties)), self.about)

    def updated(self, properties: Iterable[Property]) -> Xmp:
        by_name = {(p.namespace, p.name): p for p in (*self.properties, *properties)}
        return Xmp(tuple(by_name.values()), self.about)

    def body(self) -> bytes:
        """The XML without a packet's wrapper."""
        descriptions = "".join(_description(self.about, *group) for group in self._groups())
        rdf = f'<rdf:RDF xmlns:rdf="{_RDF}">\n{descriptions}</rdf:RDF>'
        return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n{rdf}\n</x:xmpmeta>'.encode()

    def packet(self) -> bytes:
        """Empty when there is nothing to say."""
        start = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'.encode()
        return start + self.body() + b'\n<?xpacket end="w"?>' if self.properties else b""

    def _groups(self) -> Iterator[tuple[dict[str, str], list[Property]]]:
        """One group, which is all that some phones read, unless a prefix stands for two namespaces."""
        prefixes: dict[str, str] = {}
        members: list[Property] = []
        for member in self.properties:
            if any(prefixes.get(prefix, uri) != uri for prefix, uri in member.prefixes.items()):
                yield prefixes, members
                prefixes, members = {}, []
            prefixes.update(member.prefixes)
            members.append(member)
        yield prefixes, members


def _description(about: str, prefixes: dict[str, str], members: list[Property]) -> str:
    declarations = [_attribute(f"xmlns:{prefix}".rstrip(":"), uri) for prefix, uri in prefixes.items()]
    attributes = "".join(f"\n {xml}" for xml in (*declarations, *(p.xml for p in members)) if xml[0] != "<")
    elements = "".join(f" {p.xml}\n" for p in members if p.xml[0] == "<")
    return f'<rdf:Description rdf:about="{_escaped(about)}"{attributes}>\n{elements}</rdf:Description>\n'


def _elements(parent: minidom.Element) -> list[minidom.Element]:
    return [child for child in parent.childNodes if isinstance(child, minidom.Element)]


def _properties(description: minidom.Element) -> Iterator[Property]:
    scope = _scope(description)
    for attribute in description.attributes.values():
        if attribute.namespaceURI and attribute.namespaceURI not in (_RDF, _XMLNS):
            xml = _attribute(attribute.name, attribute.value)
            yield Property(attribute.namespaceURI, attribute.localName or "", xml, _used(scope, xml))
    for element in _elements(description):
        xml = element.toxml()
        yield Property(element.namespaceURI or "", element.localName or "", xml, _used(scope, xml))


def _scope(node: object) -> dict[str, str]:
    if not isinstance(node, minidom.Element):
        return {}
    own = {a.name.partition(":")[2]: a.value for a in node.attributes.values() if a.namespaceURI == _XMLNS}
    return _scope(node.parentNode) | own


def _used(scope: Mapping[str, str], xml: str) -> dict[str, str]:
    return {prefix: uri for prefix, uri in scope.items() if prefix != "rdf" and f"{prefix}:" in xml}


def _attribute(name: str, value: str) -> str:
    return f'{name}="{_escaped(value)}"'


def _escaped(text: str) -> str:
    # XML has no way to write the other control characters.
    controls = {code: f"&#{code};" if code in b"\t\n\r" else "" for code in range(32)}
    return html.escape(text).translate(controls)
