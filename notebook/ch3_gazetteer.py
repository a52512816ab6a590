# %% [markdown]
# ## 3. A gazetteer from Wikipedia
#
# A *gazetteer* is a list of known names. It can tell a model about names that the training set
# never mentions. Wikipedia's authors have in effect written one for us: whenever they mention
# something that has an article, they link to it. In
#
# ```html
# <a href="Mustafa%20Kemal%20Atat%C3%BCrk">Atatürk</a>
# ```
#
# the link's target is the formal title, and its **anchor text**, *Atatürk*, is what people really
# write. So we collect the anchor text of every interwiki link (a link from one article to
# another) and every page's title, and keep each phrase once.
#
# ### Reading the pages and their links
#
# Pages are read one at a time, as WikiExtractor's JSON or `<doc>` files, or as HTML, which
# BeautifulSoup parses. The downloaded pages have no titles of their own, so each article's first
# bold phrase stands in for one.

# %% tags=["plumbing"]
import pandas as pd
from ch1_setup import WORKERS, results, sources
from ch2_data import example, valid

from nerlab.experiments.output import say, show
from nerlab.gazetteer.pages import read_pages

# %% [markdown]
# One regular expression finds the links. WikiExtractor writes `<` as `&lt;`, so an HTML parser
# would see no links at all; the expression takes both forms. Its `*+` and `++` are *possessive*:
# they never give back what they have matched, which keeps the search fast on broken markup.

# %%
from nerlab.gazetteer.links import LINK

# %%
print(LINK.findall('<a href="Peru">Peruvian</a> &lt;a href="tea"&gt;tea&lt;/a&gt;'))
print(LINK.findall('<a href="https://example.org">a website</a> <a href="#Notes">below</a>'))

# %% [markdown]
# It takes both forms of link, and passes over those that lead to no other article. Now for all the
# pages. We count how often each phrase occurs, since one of the rules below needs that.

# %%
from nerlab.gazetteer.harvest import harvest_phrases

# %%
harvest = harvest_phrases(sources["pages"].path, WORKERS)
say(
    f"{harvest.pages:,} pages hold {harvest.links:,} interwiki links. "
    f"Their anchors and the titles make {len(harvest.phrases):,} distinct phrases."
)

# %% [markdown]
# ### Keeping only the names
#
# Wikipedia also links *football*, *1998* and *July 4*, none of which is an entity in CoNLL. Named
# rules drop such phrases. The last rule lets the pages vote: *Tomb* has a capital only because it
# began a sentence, and the proof is that *tomb* is linked more often.

# %%
from nerlab.gazetteer.rules import sift_phrases

# %%
gazetteer_names, dropped_by_rule = sift_phrases(harvest.phrases)
results["gazetteer_rules"] = show(
    pd.DataFrame(
        {
            "rule": rule,
            "phrases_removed": len(phrases),
            "most_linked": "; ".join(sorted(phrases, key=harvest.phrases.get, reverse=True)[:2]),
        }
        for rule, phrases in dropped_by_rule.items()
    ),
    "What each rule removes",
)
say(f"The gazetteer keeps {len(gazetteer_names):,} names.")

# %% [markdown]
# ### Matching over tokens
#
# *New York Times* is one name of three tokens, so looking up words one by one will not do. At each
# token we take the longest name that starts there. Case must agree, or the band *The Who* would
# match every *the who*; but each name is also stored in capitals, since headlines are written so.

# %%
from nerlab.gazetteer.matching import Gazetteer

# %% [markdown]
# How good is the list by itself? *Coverage* is the share of the validation set's entities that it
# contains. *Precision* is the share of its matches in running text that are exactly an entity, of
# any type: the list has no types.

# %%
from nerlab.gazetteer.quality import gazetteer_coverage, gazetteer_matches

# %%
gazetteer = Gazetteer(gazetteer_names)
print(" ".join(example.words), "->", [example.text(m) for m in gazetteer.find(example.words)])

valid_matches = gazetteer_matches(gazetteer, valid)
false_matches = valid_matches[~valid_matches.is_entity].text.value_counts()
results["gazetteer"] = {
    "pages": harvest.pages,
    "links": harvest.links,
    "phrases": len(harvest.phrases),
    "size": len(gazetteer_names),
    "coverage": show(gazetteer_coverage(gazetteer, valid), "Coverage of validation entities"),
    "matches": len(valid_matches),
    "precision": int(valid_matches.is_entity.sum()) / max(len(valid_matches), 1),
}
say(
    "Of {matches:,} matches in the validation text, {precision:.1%} are exactly an entity. ".format(
        **results["gazetteer"]
    )
    + f"The commonest false ones: {', '.join(false_matches.index[:8]) or 'none'}."
)

# %% [markdown]
# The list is far too patchy and too noisy to be a tagger. It is *evidence*, and the models below
# learn how far to trust it.
