"""Made-up greetings, signatures, datelines, lists, lone names and prices, which the sets lack.

The patterns are ours, and the names that fill them are drawn from the training sets.
"""

import random
import re
from collections import defaultdict
from string import ascii_lowercase

from nerlab.corpus.tokens import tokenise
from nerlab.corpus.types import Document, Entity, Sentence, sentences_of

# A slot's opening capitals are its type. Each line of a pattern is a sentence.
SLOT = re.compile(r"\{(\w+)\}")
CHOICES = {
    "hello": "Hi|Hi|Hello|Hey|Dear|Dear|Good morning|Morning|Thanks|Thank you,|Welcome,|hi|hey",
    "bye": "Best regards|Kind regards|Regards|Best|Thanks|Many thanks|Cheers|Sincerely|Love"
    "|Yours faithfully|Warm wishes|All the best|Take care",
    "title": "Mr.|Mr|Mrs.|Mrs|Ms.|Ms|Dr.|Dr|Prof.|Professor|Sen.|Gov.|Judge|Sir|President",
    "job": "Sales Manager|Director|Chief Executive Officer|Head of Marketing|Software Engineer"
    "|Vice President|Senior Analyst|Office Manager|Founder|Account Executive|Editor",
    "agency": "Reuters|Reuters|AP|AFP|Bloomberg|Xinhua|CNN",
    "day": "May 4|June 17|Jan 9|Sept 30|March 22",
    "heading": "Summary|Agenda|Attendees|Notes|Next Steps|Contact|Introduction|Background|Name"
    "|Action Items|Meeting Notes|Table of Contents|Results|Team|Everyone|All|Customer|Total",
    "line": "Please see the attached file.|Let me know what you think.|Can we talk later?"
    "|I hope all is well.|That is all.|Sorry for the late reply.|The order has shipped.",
    "mark": "-|*|•|1.|2.|3)",
    "before": "It came to|They gave us|We expect about|The limit is|Total:|She lost|It rose to"
    "|They have raised|That is more than|We need another",
    "after": ".|.|in all.|so far.|last time.|, he said.|for the project.",
}
NUMBERS = "5|20|45|300|750|2.5|12.4|19.99|1,200|60,000"
SCALES = "||| million| billion|m|bn|k| mn| - million"
# The forms of a number with its unit, for two slots.
AMOUNTS = {
    "MONEY": "$#|$#|$#|£#|€#|¥#|₹#|US$#|USD #|EUR #|GBP #|CHF #|JPY #|CAD #|AUD #|INR #|SEK #|AED #"
    "|Rs #|RM #|KSh #|# dollars|# euros|# yen|# yuan|# rupees|# francs|# pesos|# USD|# EUR",
    "measure": "# people|# tonnes|# kg|# km|# MW|# kWh|# GB|# units|# votes",
}
PATTERNS = [
    "{hello} {PERfirst},\n{line}\n{bye},\n{PERfirst}",
    "{hello} {PERfirst}, {line}",
    "{hello} {PERfirst} and {PERfirst}!",
    "Dear {title} {PERlast},\n{line}\n{bye},\n{PER}",
    "{hello} {heading},\n{line}\n{bye}",
    "{bye},\n{PER}\n{job}\n{ORG}\n{LOC}",
    "{bye},\n{title} {PER}\n{ORG}",
    "{PER}, {job}, {ORG}",
    "{PER} | {job} at {ORG}",
    "From: {PER}\nTo: {PER}\nSubject: {heading}",
    "{PERfirst}: {line}\n{PERfirst}: ask {PERfirst}",
    "{LOCupper}\n({ORGagency}) -\n{line}",
    "{LOCupper}, {day}\n({ORGagency}) -\n{line}",
    "{LOCupper}, {LOC}\n({ORGagency}) --\n{line}",
    "{LOCupper} -- {line}",
    "By {PER}",
    "{heading}\n{PER}\n{PER}\n{PER}\n{line}",
    "{heading}:\n{mark} {PER}\n{mark} {PER} ({ORG})\n{mark} {heading}",
    "{mark} {ORG}\n{mark} {ORG}\n{mark} {ORG}",
    "{mark} {LOC}\n{mark} {LOC}",
    "{PER}\n{LOC}\n{PER}\n{LOC}",
    "{LOC}, {LOC}",
    *["{before} {MONEY} {after}", "{before} {MONEY} {after}", "{before} {measure} {after}"],
    *["{PER}", "{PERfirst}", "{title} {PERlast}", "{ORG}", "{ORG}", "{LOC}", "{LOC}", "{heading}"],
]


def slot_fillers(documents: list[Document]) -> dict[str, list[str]]:
    """Return what may fill each slot. A name that has had two types fills none."""
    types = defaultdict[str, set[str]](set)
    for sentence in sentences_of(documents):
        for entity in sentence.entities:
            types[sentence.text(entity)].add(entity.label)
    fillers = {slot: choices.split("|") for slot, choices in CHOICES.items()}
    for label in ("PER", "ORG", "LOC"):
        fillers[label] = [
            name for name, own in types.items() if own == {label} and name[0].isupper()
        ]
    fillers["PER"] = [name for name in fillers["PER"] if name.count(" ") == 1]
    numbers = [number + scale for number in NUMBERS.split("|") for scale in SCALES.split("|")]
    for slot, forms in AMOUNTS.items():
        fillers[slot] = [form.replace("#", n) for form in forms.split("|") for n in numbers]
    return fillers | {
        "PERfirst": [name.split()[0] for name in fillers["PER"]],
        "PERlast": [name.split()[1] for name in fillers["PER"]],
        "LOCupper": [name.upper() for name in fillers["LOC"] if name.count(" ") < 2],
        "ORGagency": fillers["agency"],
    }


def filled(line: str, fillers: dict[str, list[str]], rng: random.Random) -> Sentence:
    """Fill the slots of a pattern's line."""
    words, entities = list[str](), []
    for index, part in enumerate(SLOT.split(line)):
        is_slot, start = index % 2, len(words)
        words += tokenise(rng.choice(fillers[part]) if is_slot else part)
        if is_slot and part[0].isupper():
            entities.append(Entity(start, len(words), part.rstrip(ascii_lowercase)))
    return Sentence(tuple(words), entities=tuple(entities))


def everyday_documents(documents: list[Document], count: int) -> list[Document]:
    """Make so many short documents, with the names of the given ones."""
    rng, fillers = random.Random(0), slot_fillers(documents)
    patterns = rng.choices(PATTERNS, k=count)
    return [[filled(line, fillers, rng) for line in pattern.split("\n")] for pattern in patterns]
