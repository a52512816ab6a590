"""The strong CRF's templates, in the order in which they are added."""

STRONG_FEATURES = {
    "spelling and neighbours": """
        word, exact, shape, short, tail, prefix2, prefix3, prefix4, suffix1, suffix2, suffix3,
        suffix4, suffix3 case, word@-1, word@+1, short@-1, short@+1, short short@-1 short@+1""",
    "wider window and pairs": """
        word@-2, word@+2, short@-2, short@+2, word word@-1, word word@+1, short word@-1,
        short word@+1, word@-2 case, word@+2 case, case case@-1 line, short line""",
    "GloVe clusters": """
        glove64 case, glove256 case, glove1024, rarity case, glove64@-1 case, glove64@+1 case,
        glove256@-1, glove256@+1, glove1024@-1, glove1024@+1""",
    "Word2Vec clusters": "wiki256, wiki1024",
    "usual case": """
        usual_case case, usual_case case case@-1, usual_case@-1, usual_case@+1, run line""",
    "guessed word types": """
        guess, guess@-1, guess@+1, guess_if_name case, head, kind kind@-1 kind@+1, kind word@-1,
        kind word@+1, kind line""",
    "typed gazetteer": """
        name_type name_place, name_place name_fame usual_case, name_type@-1 name_place@-1,
        name_type@+1 name_place@+1, in_names case, early_in_names run, late_in_names run""",
    "the rest of the story": """
        elsewhere case, name_type@fullest name_place@fullest run, run@fullest run,
        short@fullest headline, guess@fullest.first, guess@fullest.last,
        late_in_names@fullest.last, glove256@previous.-1, glove256@previous.+1, glove256@next.-1,
        glove256@next.+1, kind@previous.-1 kind@previous.+1, kind@next.-1 kind@next.+1,
        kind word@top, kind story""",
}


def listed_templates(*groups: str) -> list[str]:
    """Return the templates in some strings, which have commas between them."""
    return [template.strip() for template in ",".join(groups).split(",")]


def strong_templates(groups: int = len(STRONG_FEATURES)) -> list[str]:
    """Return the templates of the first so many groups."""
    return listed_templates(*list(STRONG_FEATURES.values())[:groups])
