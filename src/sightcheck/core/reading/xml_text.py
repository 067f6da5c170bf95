"""XML, without entities and within a depth."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from sightcheck.core.reading.text import Unusable

MAX_XML_DEPTH = 50


def parse_xml(text: str) -> Element:
    """Tags come in lower case, without their namespace."""
    parser = DefusedXMLParser(target=_Tree())
    try:
        parser.feed(text.lstrip())
        return parser.close()
    except ParseError as error:
        raise Unusable(f"not valid XML ({error}).") from None
    except DefusedXmlException:
        raise Unusable("the XML declares entities, which are not read. Remove its DOCTYPE.") from None
    except MemoryError:
        raise Unusable("too large for the memory that is free. Split the file.") from None


class _Tree(TreeBuilder):
    depth = 0

    def start(self, tag: Any, attributes: Any) -> Element:
        self.depth += 1
        if self.depth > MAX_XML_DEPTH:
            raise Unusable(f"the XML is nested deeper than the limit of {MAX_XML_DEPTH} levels.")
        return super().start(tag.rpartition("}")[2].casefold(), attributes)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2].casefold())
