"""The English that the rules know. Patterns match lower-case text."""

import re
from collections.abc import Iterable

from sightcheck.data.claims.wording import RELATION_WORDS


def either(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


COLOUR = "(?:red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y)"
RELATIONS = {words: name for name, wordings in RELATION_WORDS.items() for words in wordings} | {
    "under": "below",
    "underneath": "below",
    "beneath": "below",
}

_PICTURE = (
    "(?:photo(?:graph)?|picture|image|scene|drawing|painting|illustration|render(?:ing)?|sketch|shot|frame)"
)
# Words on how a picture is made, of which a verifier has nothing to point at.
_STYLE = (
    r"(?:(?:photo|hyper|ultra)?[- ]?realistic|(?:highly|ultra|very|extremely)?[- ]?detailed|cinematic"
    r"|(?:high|best|top)[- ](?:quality|res(?:olution)?|detail)|masterpiece|award[- ]winning|professional"
    r"|beautiful|stunning|simple|[48]k|u?hd|hdr|dslr|\d\d ?mm|sharp focus|bokeh|trending on artstation"
    r"|(?:studio|soft|dramatic|natural|cinematic) lighting|digital art|concept art|octane render)"
)
_A_PICTURE = rf"(?:(?:an?|the|this) )?(?:{_STYLE},? ){{0,6}}{_PICTURE}"
STYLE = re.compile(rf"(?:{_STYLE} ?){{1,6}}{_PICTURE}?|please")
OPENER = re.compile(
    r"(?:(?:however|also|finally|and|but|please),? )?"
    r"(?:(?:draw|paint|generate|create|render|make|show)(?: me)? (?=an? |the |\w+ \w+s\b|two |three |four ))?"
    rf"(?:{_A_PICTURE} (?:also )?(?:of|with|(?:that )?(?:shows|has|contains)|showing|containing):? )?"
    r"(?:there(?: is| are|'s)(?: also)? )?"
)
DENIER = re.compile(
    r"(?:with |certainly )?(?:no|zero|0)(?= )(?! one\b| longer| more| less| fewer| other)|neither|without"
    r"|there (?:isn't|aren't|is not|are not)|(?:you )?(?:won't|will not|cannot|can't) (?:find|see)"
    rf"|(?:{_A_PICTURE} )?(?:also )?(?:lacks|(?:does not|doesn't|do not|don't) (?:contain|show|have|include))"
)
NEGATIVE = re.compile(
    r"\b(?:no|not|none|nor|neither|never|nothing|nowhere|without|cannot|except|instead|rather|free|devoid"
    r"|(?:lack|exclud|avoid|omit|absen|miss|forbid|prohibit)\w*)\b|n't\b"
)
CLOSED = re.compile(r"(?:with )?(?:nothing (?:else|more)|no other (?:objects?|things?))")
EVERYWHERE = re.compile(
    rf"(?: (?:anywhere|at all|visible|present|in sight|in total|either|in (?:the|this) {_PICTURE}"
    r"|on a plain background|please))+$"
    r"| anywhere in this \w+$"
)
PLACE = re.compile(
    r" (?:at|in|on|to|towards?) the (?:very )?(?=top|upper|bottom|lower|middle|cent|left|right)"
    r"(?:(?P<level>top|upper|bottom|lower|middle|cent(?:re|er))[- ]?)?"
    r"(?P<side>left|right|middle|cent(?:re|er))?(?:-hand)?"
    rf"(?: ?(?:corner|side|half|part))?(?: of the {_PICTURE})?$"
)
# No name holds one of these, so a phrase that does says more than the rules can read.
GRAMMAR_WORD = re.compile(
    r"an?|the|this|that|these|those|its?|his|her|their|my|y?our|s?he|they|we|you|there|here|each|every|all"
    r"|both|some|any|several|many|few|various|other|another|more|most|less|least|no|not|and|or|nor|but|if"
    r"|is|are|was|were|be|been|being|has|have|had|do|does|can|will|should|must|which|who|whose|where|when"
    r"|while|of|in|on|at|to|by|for|from|with|without|within|as|like|than|into|onto|over|under|above|below"
    r"|beneath|underneath|behind|beside|between|near|nearby|next|inside|outside|around|across|along|among"
    r"|alongside|against|atop|through|during|despite|including|such|up|down|out|off|only|also|exactly"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|dozen|hundred|thousand"
)
